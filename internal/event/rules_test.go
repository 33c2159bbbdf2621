package event

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

var (
	berlin, _ = ranking.NewCalendar("Europe/Berlin")
	now       = time.Date(2026, 4, 20, 12, 0, 0, 0, time.UTC)
	rules     = Rules{Calendar: berlin, Now: now}
)

func view(fields string) string { return `{"eventType":"PRODUCT_VIEWED",` + fields + `}` }

func order(items string) string {
	return `{"eventType":"ORDER_CREATED","orderId":1,"items":[` + items + `]}`
}

func refund(fields string) string {
	return `{"eventType":"ORDER_REFUNDED","eventId":"r","orderId":1` + fields + `}`
}

func update(fields string) string {
	return `{"eventType":"PRODUCT_UPDATED","productId":"A",` + fields + `}`
}

func ordered(items ...Item) Event {
	return Event{Type: Ordered, Kind: IsOrder, OrderID: "1", Items: items}
}

var accepted = map[string]Event{
	view(`"productId":9223372036854775807123,"other":{"items":7}`):                {Type: Viewed, Kind: IsSignal, Timeless: true, ProductID: "9223372036854775807123"},
	view(`"eventId":123,"payload":{"productId":101.0},"items":"theirs"`):          {Type: Viewed, Kind: IsSignal, Timeless: true, ID: "123", ProductID: "101"},
	view(`"productId":" a\u00e9","occurredAt":null,"currency":"eur"`):             {Type: Viewed, Kind: IsSignal, Timeless: true, ProductID: " aé", Currency: "EUR"},
	`{"eventType":"PRODUCT_UNLIKED","productId":"101","userId":7}`:                {Type: Unliked, Kind: IsLike, ProductID: "101", UserID: "7"},
	`{"eventType":"ORDER_EXPIRED","payload":{"orderId":456}}`:                     {Type: Cancelled, Kind: IsCancel, OrderID: "456"},
	`{"eventType":"ORDER_CREATED","orderId":1,"productId":"A","unitPrice":1.0E2}`: ordered(Item{"A", 1, 100_0000, 0, false}),

	order(`{"productId":"A","quantity":3,"finalAmount":"19.99","unitPrice":1}`):           ordered(Item{"A", 3, 19_9900, 0, false}),
	order(`{"productId":"A","quantity":2.0,"unitPrice":0.00005}`):                         ordered(Item{"A", 2, 2, 0, false}),
	order(`{"productId":"A","quantity":-2,"finalAmount":5},{"productId":"a"}`):            ordered(Item{"A", -2, -5_0000, 0, false}, Item{"a", 1, 0, 0, false}),
	order(`{"productId":1,"finalAmount":5},{"productId":"1","quantity":4,"unitPrice":1}`): ordered(Item{"1", 5, 9_0000, 0, false}),
	refund(`,"items":[]`): {Type: Refunded, Kind: IsRefund, ID: "r", OrderID: "1"},
	refund(`,"items":[{"productId":"A","finalAmount":5},{"productId":"A","quantity":2}]`):           {Type: Refunded, Kind: IsRefund, ID: "r", OrderID: "1", Items: []Item{{"A", 2, 5_0000, 2, false}}},
	update(`"productName":" Shoe ","categories":["a>b","a >  b",""],"parentId":null,"hidden":true`): {Type: Updated, Kind: IsUpdate, ProductID: "A", Changes: []Change{{ProductName, "Shoe"}, {Categories, "a > b"}, {ParentID, ""}, {Hidden, "true"}}},
}

func TestAcceptedEvents(t *testing.T) {
	for text, want := range accepted {
		want.At = now
		got, err := rules.Parse(text, now)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", text, err, diff)
		}
	}
}

// rejected gives the start of each reason.
var rejected = map[string]string{
	view(`"productId":1,"occurredAt":""`):                                                         `occurredAt "" is neither`,
	view(`"productId":1,"currency":"$"`):                                                          "currency must be a code",
	order(`{"productId":1,"currency":"JPY"},{"productId":2,"currency":"eur"}`):                    "currency is both JPY and EUR",
	`{"eventType":"ORDER_REFUNDED","eventId":1,"orderId":1,"items":[{"productId":1,"amount":5}]}`: "amount does not say",
	``:                             "the event is not valid JSON",
	`[]`:                           "the event is not a JSON object",
	view(`"productId":1`) + `x`:    "the event is not valid JSON",
	view("\"productId\":\"\xff\""): "the event is not UTF-8",
	view("\"productId\":\"\x00\""): "the event holds a NUL byte",
	view(`"productId":"\u0000"`):   "productId holds a NUL byte",
	`{"productId":1}`:              "eventType is missing",
	view(`"productId":""`):         "productId is missing",
	view(`"productId":1.5`):        "productId must be text or an integer",
	view(`"productId":1e3`):        "productId must be text or an integer",
	view(`"productId":true`):       "productId must be text",
	view(`"productId":{"id":1}`):   "productId must be text",

	view(`"productId":1,"occurredAt":"yesterday"`):         `occurredAt "yesterday" is neither`,
	view(`"productId":1,"occurredAt":0`):                   "occurredAt 1970-01-01T00:00:00Z is before 2000",
	`{"eventType":"PRODUCT_LIKED","productId":1}`:          "userId is missing",
	`{"eventType":"ORDER_CREATED","productId":1}`:          "orderId is missing",
	`{"eventType":"ORDER_CANCELLED"}`:                      "orderId is missing",
	`{"eventType":"ORDER_REFUNDED","orderId":1}`:           "eventId is missing",
	`{"eventType":"ORDER_CREATED","orderId":1,"items":{}}`: "items must be an array",
	order(``):                               "productId is missing",
	order(`7`):                              "items must be an array",
	order(`{"productId":1,"quantity":1.5}`): "quantity",
	order(`{"productId":1,"quantity":1.00001}`):                "quantity",
	order(`{"productId":1,"finalAmount":-1}`):                  "finalAmount is negative on a positive quantity",
	order(`{"productId":1,"unitPrice":"1,50"}`):                `unitPrice "1,50" is not a number`,
	refund(`,"amount":5`):                                      "amount is given for a refund with no items",
	refund(`,"finalAmount":5`):                                 "finalAmount is given for a refund with no items",
	refund(`,"items":[{"productId":1,"quantity":-1}]`):         "quantity of a refund must not be negative",
	refund(`,"items":[{"productId":1,"finalAmount":"-0.01"}]`): "finalAmount of a refund must not be negative",
	update(`"price":-1`):                                       "price must not be negative",
	update(`"inStock":"maybe"`):                                "inStock must be true or false",
	update(`"categories":[["a"]]`):                             "categories must be text",
}

func TestRejectionsNameTheirCause(t *testing.T) {
	for text, want := range rejected {
		_, err := rules.Parse(text, now)
		if _, is := errors.AsType[*Rejection](err); !is || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAnUnknownTypeIsNoRejectionWhateverElseItHolds(t *testing.T) {
	_, err := rules.Parse(`{"eventType":"CART_UPDATED","items":3,"occurredAt":"soon"}`, now)
	if unknown, is := errors.AsType[*UnknownType](err); !is || unknown.Name != "CART_UPDATED" {
		t.Errorf("got %v", err)
	}
}

func TestAFileNeedsTimesButNoOrderIDs(t *testing.T) {
	file := Rules{Calendar: berlin, Now: now, File: true}
	if e, err := file.Parse(`{"eventType":"ORDER_CREATED","productId":1,"occurredAt":"2026-04-15 10:00"}`, time.Time{}); err != nil || !e.Row {
		t.Errorf("got %+v, %v", e, err)
	}
	if _, err := file.Parse(view(`"productId":1`), time.Time{}); err == nil || err.Error() != "occurredAt is missing" {
		t.Errorf("got %v", err)
	}
}

func TestEachLimitHoldsAtItsEdgeAndNotPastIt(t *testing.T) {
	long := func(format string) func(int) string {
		return func(n int) string { return fmt.Sprintf(format, strings.Repeat("x", n)) }
	}
	number := func(format string) func(int) string { return func(n int) string { return fmt.Sprintf(format, n) } }
	list := func(n int, format string) string {
		entries := make([]string, n)
		for i := range entries {
			entries[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(entries, ",")
	}
	padded := view(`"productId":1,"pad":"%s"`)
	for _, c := range []struct {
		named string
		limit int
		event func(int) string
	}{
		{"bytes", 1<<20 - len(padded) + len("%s"), long(padded)},
		{"nests", 63, func(n int) string {
			return view(`"productId":"[\"[","x":` + strings.Repeat("[", n) + strings.Repeat("]", n))
		}},
		{"items", 10_000, func(n int) string { return order(list(n, `{"productId":%d}`)) }},
		{"productId", 128, long(view(`"productId":"%s"`))},
		{"eventId", 128, long(view(`"productId":1,"eventId":"%s"`))},
		{"userId", 128, long(`{"eventType":"PRODUCT_LIKED","productId":1,"userId":"%s"}`)},
		{"orderId", 128, long(`{"eventType":"ORDER_CANCELLED","orderId":"%s"}`)},
		{"parentId", 128, long(update(`"parentId":"%s"`))},
		{"productName", 2048, long(update(`"productName":"%s"`))},
		{"brandName", 2048, long(update(`"brandName":"%s"`))},
		{"imageUrl", 8192, long(update(`"imageUrl":"%s"`))},
		{"categories", 2048, long(update(`"categories":["%s"]`))},
		{"categories", 256, func(n int) string { return update(`"categories":[` + list(n, `"%d"`) + `]`) }},
		{"categories", 16, func(n int) string { return update(`"categories":["` + strings.Repeat("a>", n) + `"]`) }},
		{"quantity", 1e9, number(order(`{"productId":1,"quantity":%d}`))},
		{"quantity", 1e9, number(order(`{"productId":1,"quantity":-%d}`))},
		{"quantity", 1e9 - 1, number(order(`{"productId":1},{"productId":1,"quantity":%d}`))},
		{"finalAmount", 1e16, number(order(`{"productId":1,"finalAmount":%de-4}`))},
		{"finalAmount", 1e12 - 1, number(order(`{"productId":1,"finalAmount":1},{"productId":1,"finalAmount":%d}`))},
		{"unitPrice", 1000, number(order(`{"productId":1,"quantity":1e9,"unitPrice":%d}`))},
		{"price", 1e12, number(update(`"price":%d`))},
		{"ahead", int(now.Unix()) + 3600, number(view(`"productId":1,"occurredAt":%d`))},
		{"before 2000", 0, func(n int) string { return view(fmt.Sprintf(`"productId":1,"occurredAt":%d`, 946684800-n)) }},
	} {
		if _, err := rules.Parse(c.event(c.limit), now); err != nil {
			t.Errorf("%s at %d: %v", c.named, c.limit, err)
		}
		if _, err := rules.Parse(c.event(c.limit+1), now); err == nil || !strings.Contains(err.Error(), c.named) {
			t.Errorf("%s past %d: got %v", c.named, c.limit, err)
		}
	}
}

// Whatever is accepted goes to PostgreSQL and into sums, where it must not fail.
func FuzzAcceptedEventsKeepTheLimits(f *testing.F) {
	for text := range accepted {
		f.Add(text)
	}
	for text := range rejected {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := rules.Parse(text, now)
		if err != nil {
			_, rejection := errors.AsType[*Rejection](err)
			if _, unknown := errors.AsType[*UnknownType](err); !rejection && !unknown {
				t.Errorf("%T: %v", err, err)
			}
			return
		}
		check := func(text string, limit int) {
			if len(text) > limit || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
				t.Errorf("%q was accepted", text)
			}
		}
		for _, id := range []string{e.ID, e.ProductID, e.UserID, e.OrderID} {
			check(id, MaxIDBytes)
		}
		for _, change := range e.Changes {
			check(change.Text, MaxBytes)
		}
		for _, item := range e.Items {
			if check(item.ProductID, MaxIDBytes); item.ProductID == "" || abs(item.Quantity) > MaxQuantity || abs(item.Amount) > ranking.MaxDecimal {
				t.Errorf("%+v was accepted", item)
			}
		}
		if e.At.Before(earliest) || e.At.After(now.Add(MaxAhead+time.Second)) {
			t.Errorf("%s was accepted", e.At)
		}
	})
}
