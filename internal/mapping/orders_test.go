package mapping_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

func parse(t *testing.T, text string) *mapping.Mapping {
	t.Helper()
	m, err := mapping.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func expect(t *testing.T, m *mapping.Mapping, record string, want ...string) {
	t.Helper()
	if got, _ := outcomes(t, m, record, nil); !cmp.Equal(want, got) {
		t.Errorf("%s gives %q, want %q", record, got, want)
	}
}

func only(t *testing.T, m *mapping.Mapping, record string) (e event.Event) {
	t.Helper()
	m.NewReader().ReadJSON(record, nil, func(d *event.Draft, err error) {
		if err == nil {
			e, err = rules.Check(d, now)
		}
		if err != nil {
			t.Fatal(err)
		}
	})
	return e
}

func TestCancelsAndUpdatesKeepTheirItems(t *testing.T) {
	m := parse(t, "fields: {eventType: type, orderId: id}\nitems: {each: lines, productId: sku, quantity: n, finalAmount: sum}")
	expect(t, m, `{"type":"ORDER_CANCELLED","id":1,"lines":[{"sku":"a","n":1,"sum":4}]}`, "ORDER_CANCELLED 05-01T00:00 1 a*1=4")
	expect(t, m, `{"type":"ORDER_UPDATED","id":1,"lines":[{"sku":"a","n":2,"sum":4}]}`, "ORDER_UPDATED 05-01T00:00 1 a*2=4")
	if only(t, m, `{"type":"ORDER_UPDATED","id":1,"lines":[]}`).Items == nil || only(t, m, `{"type":"ORDER_UPDATED","id":1}`).Items != nil {
		t.Error("only an empty array may empty an order")
	}
	expect(t, preset(t, "cloudevents"), `{"specversion":"1.0","type":"order.cancelled","data":{"orderId":1,"items":[{"productId":"a","quantity":1}]}}`,
		"ORDER_CANCELLED 05-01T00:00 1 a*1=0")
	expect(t, preset(t, "segment-sku"), `{"event":"Order Cancelled","properties":{"order_id":1,"sku":"a","products":[{"sku":"b","quantity":1}]}}`,
		"ORDER_CANCELLED 05-01T00:00 1")
}

func TestAmountsInCents(t *testing.T) {
	m := parse(t, "rest: .\nfields: {finalAmount: {from: cents, divide: 100}}")
	for cents, want := range map[string]string{`1999`: "19.99", `"5"`: "0.05", `1.5e3`: "15", `12.5`: "0.125"} {
		expect(t, m, `{"eventType":"ORDER_CREATED","orderId":1,"productId":"a","cents":`+cents+`}`, "ORDER_CREATED 05-01T00:00 1 a*1="+want)
	}
}

func TestPresetsNameTheVisitor(t *testing.T) {
	for record, name := range map[string]string{
		`{"event":"Product Viewed","anonymousId":"v","userId":"u","properties":{"sku":"a"}}`:                   "segment",
		`{"event":"Product Viewed","userId":"v","properties":{"sku":"a"}}`:                                     "segment-sku",
		`{"client_id":"v","user_id":"u","events":[{"name":"view_item","params":{"items":[{"item_id":"a"}]}}]}`: "ga4",
		`{"event_name":"view_item","user_pseudo_id":"v","user_id":"u","items":[{"item_id":"a"}]}`:              "ga4",
	} {
		if got := only(t, preset(t, name), record).Visitor; got != "v" {
			t.Errorf("%s has the visitor %q", record, got)
		}
	}
}

func TestKnownBotsAreDropped(t *testing.T) {
	const view = `{"event":"Product Viewed","context":{"userAgent":"AGENT"},"properties":{"sku":"a"}}`
	m := parse(t, "extends: segment\nunless: {from: context.userAgent, contains: [googlebot, spider]}")
	for agent, want := range map[string]string{
		"Mozilla/5.0 (compatible; Googlebot/2.1)": "left out by the mapping", "Firefox": "PRODUCT_VIEWED 05-01T00:00 a", "": "PRODUCT_VIEWED 05-01T00:00 a",
	} {
		expect(t, m, strings.Replace(view, "AGENT", agent, 1), want)
	}
}
