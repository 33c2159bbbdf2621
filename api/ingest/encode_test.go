package ingest

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/shelfrank/shelfrank/internal/event"
)

func object(t *rapid.T, fields map[string][]any, names ...string) map[string]any {
	drawn := map[string]any{}
	for _, name := range names {
		if at := rapid.IntRange(0, len(fields[name])).Draw(t, name); at < len(fields[name]) {
			drawn[name] = fields[name][at]
		}
	}
	return drawn
}

func TestConsumerReadsWhatWasAccepted(t *testing.T) {
	fields := map[string][]any{
		"quantity": {0, 1, 3, -1, -5}, "finalAmount": {0, "19.99", 500, -7}, "unitPrice": {2.5},
		"occurredAt": {"2026-04-15T10:15", 1776240930123, "2026-04-15T10:15:30.123456789+09:00"}, "currency": {"eur"},
		"productName": {nil, `<"Schuh"> ü` + "\n2"}, "categories": {nil, []string{}, []string{"a>b", "c\nd"}, "sale"},
		"price": {nil, 0, "1.0E7"}, "parentId": {nil, 7}, "hidden": {nil, true, "0"}, "inStock": {false},
	}
	rules := event.Rules{Calendar: berlin(t), Now: time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)}
	rapid.Check(t, func(t *rapid.T) {
		items := []any{}
		for _, id := range rapid.SliceOfN(rapid.IntRange(1, 2), 0, 5).Draw(t, "products") {
			item := object(t, fields, "quantity", "finalAmount", "unitPrice")
			item["productId"] = id
			items = append(items, item)
		}
		for _, kind := range []event.Type{event.Viewed, event.Liked, event.Unliked, event.Ordered, event.Cancelled, event.Refunded, event.Updated} {
			posted := object(t, fields, "occurredAt", "currency", "productName", "categories", "price", "parentId", "hidden", "inStock")
			posted["eventType"], posted["eventId"], posted["userId"], posted["orderId"], posted["items"] = kind, "e", 7, "o", items
			if kind != event.Refunded {
				posted["productId"] = int64(9007199254740993)
			}
			text, _ := json.Marshal(posted)
			accepted, err := rules.Parse(string(text), rules.Now)
			if err != nil {
				continue
			}
			read, err := rules.Parse(string(encode(accepted)), time.Time{})
			if diff := cmp.Diff(accepted, read); err != nil || diff != "" {
				t.Fatalf("%s became %s: %v\n%s", text, encode(accepted), err, diff)
			}
		}
	})
}
