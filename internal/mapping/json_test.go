package mapping_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

var (
	now   = time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	rules = event.Rules{Calendar: ranking.Calendar{Zone: time.UTC}, Now: now}
)

// outcomes spells each event of a record on one line, and checks that Draft.JSON loses nothing of it.
func outcomes(t *testing.T, m *mapping.Mapping, record string, headers map[string]string) (lines []string, ids []string) {
	t.Helper()
	m.NewReader().ReadJSON(record, func(name string) string { return headers[name] }, func(d *event.Draft, err error) {
		var e event.Event
		if err == nil {
			e, err = rules.Check(d, now)
		}
		if err != nil {
			lines = append(lines, err.Error())
			return
		}
		if again, err := rules.Parse(string(d.JSON()), now); err != nil || !cmp.Equal(e, again) {
			t.Errorf("%s reads back as %+v, %v", d.JSON(), again, err)
		}
		line := fmt.Sprintln(e.Type, e.At.UTC().Format("01-02T15:04"), e.ProductID, e.UserID, e.OrderID, e.Currency, e.Segment)
		for _, item := range e.Items {
			line += fmt.Sprintf(" %s*%d=%s", item.ProductID, item.Quantity, item.Amount)
		}
		lines, ids = append(lines, strings.Join(strings.Fields(line), " ")), append(ids, e.ID)
	})
	return lines, ids
}

func preset(t *testing.T, name string) *mapping.Mapping {
	t.Helper()
	m, err := mapping.Preset(name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestPresetsReadTheirSources(t *testing.T) {
	const (
		order   = `{"orderId":7,"occurredAt":"2026-04-15T10:00Z","items":[{"productId":1,"quantity":2,"unitPrice":3}]}`
		ordered = "ORDER_CREATED 04-15T10:00 7 1*2=6"
	)
	quoted := fmt.Sprintf("%q", order)
	outbox := map[string]string{"id": "e1", "eventType": "OrderCreated"}
	for _, test := range []struct {
		preset, name, record string
		headers              map[string]string
		want                 []string
	}{
		{"segment", "a batch", `{"batch":[
			{"type":"identify","userId":"u"},
			{"type":"track","event":"Product Viewed","timestamp":"2026-04-15T10:00:00Z","properties":{"product_id":"p","sku":"s","currency":"jpy"}},
			{"type":"track","event":"Product Added to Wishlist","userId":null,"anonymousId":"a","properties":{"sku":"s"}},
			{"type":"track","event":"Product Added","properties":{"product_id":"p"}},
			{"type":"track","event":"Order Completed","properties":{"order_id":9,"total":99,"currency":"usd",
			 "products":[{"product_id":1234567890123456789,"price":19,"quantity":2},{"sku":"s","price":3}]}},
			{"type":"track","event":"Order Refunded","messageId":"m","properties":{"order_id":9,"total":5}},
			{"type":"track","event":"Order Cancelled","properties":{"order_id":9,"products":[{}]}}]}`, nil, []string{
			"left out by the mapping",
			"PRODUCT_VIEWED 04-15T10:00 p",
			"PRODUCT_LIKED 05-01T00:00 s a",
			"PRODUCT_CARTED 05-01T00:00 p",
			"ORDER_CREATED 05-01T00:00 9 USD 1234567890123456789*2=38 s*1=3",
			"amount is given for a refund with no items: name the products, or leave it out to refund the whole order",
			"ORDER_CANCELLED 05-01T00:00 9",
		}},
		{"segment", "a cart of two in the app", `{"event":"Product Added","context":{"channel":"mobile"},"properties":{"products":[{"sku":"a"},{"sku":"b"}]}}`,
			nil, []string{"PRODUCT_CARTED 05-01T00:00 a channel:app", "PRODUCT_CARTED 05-01T00:00 b channel:app"}},
		{"segment", "a server is no channel", `{"event":"Product Viewed","channel":"server","properties":{"sku":"a"}}`, nil, []string{"PRODUCT_VIEWED 05-01T00:00 a"}},
		{"ga4", "a cart of two in the app", `{"event_name":"add_to_cart","platform":"IOS","geo":{"country":"Chad"},"items":[{"item_id":"a","quantity":3},{"item_id":"b"}]}`,
			nil, []string{"PRODUCT_CARTED 05-01T00:00 a channel:app", "PRODUCT_CARTED 05-01T00:00 b channel:app"}},
		{"segment", "not JSON", `{"event":`, nil, []string{"the event is not valid JSON"}},
		{"segment-sku", "the SKU first", `{"event":"Order Completed","properties":{"order_id":9,"products":[{"product_id":1,"sku":"s","price":3}]}}`,
			nil, []string{"ORDER_CREATED 05-01T00:00 9 s*1=3"}},
		{"ga4", "Measurement Protocol", `{"client_id":"c","timestamp_micros":1776247200000000,"events":[
			{"name":"add_to_wishlist","params":{"items":[{"item_id":"a"},{"item_id":"b"}]}},
			{"name":"purchase","timestamp_micros":1776250800000000,"params":{"transaction_id":"T","currency":"EUR","value":20,"items":[{"item_id":"a","price":10,"discount":2,"quantity":2}]}},
			{"name":"refund","params":{"transaction_id":"T"}}]}`, nil, []string{
			"PRODUCT_LIKED 04-15T10:00 a c channel:web", "PRODUCT_LIKED 04-15T10:00 b c channel:web",
			"ORDER_CREATED 04-15T11:00 T EUR channel:web a*2=20", "ORDER_REFUNDED 04-15T10:00 T channel:web",
		}},
		{"ga4", "BigQuery", `{"event_name":"purchase","event_timestamp":"1776247200000000","ecommerce":{"transaction_id":"T"},
			"event_params":[{"key":"currency","value":{"string_value":"EUR"}}],"items":[{"item_id":"a","price":1.5,"quantity":"2"}]}`,
			nil, []string{"ORDER_CREATED 04-15T10:00 T EUR a*2=3"}},
		{"cloudevents", "structured", `{"specversion":"1.0","type":"com.shop.order.created","source":"/s","id":"1","data":` + order + `}`, nil, []string{ordered}},
		{"cloudevents", "data in a string", ` {"specversion":"1.0","type":"ORDER_CREATED","source":"/s","id":"1","data":` + quoted + `}`, nil, []string{ordered}},
		{"cloudevents", "binary", `{"productId":1,"type":"shoe","time":"never"}`, map[string]string{"ce_type": "shop.product.viewed", "ce_time": "2026-04-15T10:00:00Z"},
			[]string{"PRODUCT_VIEWED 04-15T10:00 1"}},
		{"cloudevents", "another's event", `{"specversion":"1.0","type":"user.created","data":{"items":3}}`, nil, []string{`eventType "user.created" is unknown`}},
		{"debezium-outbox", "a string", quoted, outbox, []string{ordered}},
		{"debezium-outbox", "expanded", order, outbox, []string{ordered}},
		{"debezium-outbox", "with a schema", `{"schema":{"type":"string"},"payload":` + quoted + `}`, outbox, []string{ordered}},
		{"debezium-outbox", "the type in an envelope", `{"schema":{},"payload":{"eventType":"OrderCreated","payload":` + quoted + `}}`, nil, []string{ordered}},
		{"debezium-outbox", "a change event", `{"op":"c","after":{"id":"e1","type":"OrderCreated","payload":` + quoted + `}}`, nil, []string{ordered}},
		{"debezium-outbox", "a deleted row", `{"op":"d","after":null}`, nil, []string{"left out by the mapping"}},
		{"debezium-outbox", "a broken payload", `{"payload":"{},\"eventType\":\"x\""}`, nil, []string{"payload holds no event: the event is not valid JSON"}},
	} {
		t.Run(test.preset+"/"+test.name, func(t *testing.T) {
			got, _ := outcomes(t, preset(t, test.preset), test.record, test.headers)
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestMadeUpIDsTellEventsApart(t *testing.T) {
	const view = `{"specversion":"1.0","type":"product.viewed","source":%q,"id":"1","data":{"productId":1}}`
	const refund = `{"events":[{"name":"refund","params":{"transaction_id":"T","items":[{"item_id":%q}]}}]}`
	for name, record := range map[string]string{"cloudevents": view, "ga4": refund} {
		id := func(part string) string {
			_, ids := outcomes(t, preset(t, name), fmt.Sprintf(record, part), nil)
			return ids[0]
		}
		if a, again, b := id("a"), id("a"), id("b"); a != again || a == b {
			t.Errorf("%s: ids %q, %q and %q", name, a, again, b)
		}
	}
}

func TestEveryPresetParsesAndDescribesItself(t *testing.T) {
	for _, name := range mapping.Presets() {
		if preset(t, name).Description() == "" {
			t.Errorf("%s has no description", name)
		}
	}
}

func TestFaultsInAMappingAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "empty",
		"feilds: {productId: a}":         "feilds",
		"fields: {product: a}":           `"product" is not a field`,
		"fields: {productId: {form: a}}": `line 1: "form"`,
		"fields: {productId: {from: a, value: b}}":   "exactly one",
		"fields: {segment.a b: a}":                   `has the name "a b"`,
		"rest: .\nitems: {each: a, segment.x: b}":    "an item has no segment",
		"rest: .\nitems: {productId: a}":             "items needs each",
		"rest: .\nitems: {each: a, userId: b}":       "an item has no userId",
		"rest: .\nwhen: {is: a}":                     "needs from",
		"fields: {price: {from: a, divide: 3}}":      "power of ten",
		"rest: .\nwhen: {from: a, time: soon}":       "time must be",
		"rest: .\nunless: {from: a, contains: ['']}": "empty entry",
		"extends: nothing":                           "not a preset",
	} {
		if _, err := mapping.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestShorthandChangesACopy(t *testing.T) {
	const record = `{"event":"Product Viewed","productId":"own","properties":{"product_id":"p","handle":"h"}}`
	segment := preset(t, "segment")
	flags := mapping.Shorthand{Type: "PRODUCT_VIEWED", Columns: map[string]string{"productId": "properties.handle"}}
	changed, err := segment.With(flags)
	if err != nil {
		t.Fatal(err)
	}
	typed, err := (*mapping.Mapping)(nil).With(mapping.Shorthand{Type: flags.Type})
	if err != nil {
		t.Fatal(err)
	}
	for want, m := range map[string]*mapping.Mapping{"p": segment, "h": changed, "own": typed} {
		if got, _ := outcomes(t, m, record, nil); got[0] != "PRODUCT_VIEWED 05-01T00:00 "+want {
			t.Errorf("got %q, want the product %s", got, want)
		}
	}
	if segment.Fingerprint() == changed.Fingerprint() || segment.Fingerprint() != preset(t, "segment").Fingerprint() {
		t.Error("the fingerprint does not follow the mapping")
	}
}
