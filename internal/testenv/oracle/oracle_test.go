package oracle_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
)

var noon = time.Date(2026, 4, 15, 12, 0, 0, 0, time.UTC)

func TestBoardsWorkedOutByHand(t *testing.T) {
	shop := oracle.New(time.UTC, []oracle.Event{
		{Type: oracle.Ordered, At: noon, Order: "1", Items: []oracle.Item{{Product: "A", Quantity: "4", UnitPrice: "33"}}},
		{Type: oracle.Refunded, At: noon, Order: "1", ID: "r", Items: []oracle.Item{{Product: "A", Quantity: "1"}}},
		{Type: oracle.Liked, At: noon.AddDate(0, 0, -1), Product: "B-41", User: "7"},
		{Type: oracle.Viewed, At: noon, Product: "B"},
		{Type: oracle.Updated, At: noon, Product: "B-41", Fields: map[string]any{"parentId": "B"}},
	})
	for query, want := range map[oracle.Query]string{
		{Period: "DAILY", Date: "2026-04-15"}:                  "[A 0.72 B 0.12]",
		{Period: "WEEKLY", Date: "2026-04-15"}:                 "[A 0.72 B 0.3]",
		{Period: "MONTHLY", Date: "2026-04-01", By: "revenue"}: "[A 99]",
		{Period: "HOURLY", At: noon, By: "units"}:              "[A 3]",
	} {
		if got := fmt.Sprint(shop.Board(query)); got != want {
			t.Errorf("%+v: got %s, want %s", query, got, want)
		}
	}
}

func TestListsWorkedOutByHand(t *testing.T) {
	order := func(id, product string, age int) oracle.Event {
		return oracle.Event{Type: oracle.Ordered, At: noon.AddDate(0, 0, -age), Order: id, Items: []oracle.Item{{Product: product}}}
	}
	shop := oracle.New(time.UTC, []oracle.Event{order("1", "A", 90), order("2", "A", 180), order("3", "B", 0), order("4", "B", 365), order("5", "C", 0)})
	shop.Weights = oracle.Weights{Order: "2"}
	for name, want := range map[string]string{
		"best-sellers": "{90 [{A 0.75 0} {B 2 2} {C 2 2}]}",
		"popular":      "{90 [{B 2 0} {C 2 0} {A 1.5 0}]}",
		"new-arrivals": "{90 [{C 2 0}]}",
	} {
		if got := fmt.Sprint(shop.List(oracle.ListQuery{Name: name, Fill: true, Query: oracle.Query{Date: "2026-04-15"}})); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestMarketsWorkedOutByHand(t *testing.T) {
	de, app := oracle.Segment{"market": "de"}, oracle.Segment{"market": "at", "channel": "app"}
	shop := oracle.NewWithRates(time.UTC, []oracle.Event{
		{Type: oracle.Ordered, At: noon, Order: "1", Currency: "EUR", Items: []oracle.Item{{Product: "A", Quantity: "4", UnitPrice: "50"}}},
		{Type: oracle.Refunded, At: noon.AddDate(0, 0, 2), Order: "1", ID: "r", Segment: de, Items: []oracle.Item{{Product: "A", FinalAmount: "2"}}},
		{Type: oracle.Refunded, At: noon.AddDate(0, 0, 3), Order: "1", ID: "s", Segment: app, Items: []oracle.Item{{Product: "A", Quantity: "1"}}},
		{Type: oracle.Carted, At: noon, ID: "1", Product: "B", Segment: app},
		{Type: oracle.Viewed, At: noon, ID: "1", Product: "B", Segment: app},
		{Type: oracle.Viewed, At: noon, Product: "B", Segment: de},
		{Type: oracle.Updated, At: noon, Product: "B", Segment: de, Fields: map[string]any{"inStock": false, "price": "3", "currency": "EUR"}},
	}, oracle.Rates{"EUR": {"2026-04-16": "0.5", "2026-04-17": "2"}})
	shop.Weights.Cart, shop.Weights.Amount = "2", "0"
	for query, want := range map[oracle.Query]string{
		{}:                                    "[B 2.2 A 0.7]",
		{Segment: "market:de"}:                "[A 0.7]",
		{Segment: "market:de", By: "revenue"}: "[A 74]",
		{Segment: "market:de", By: "orders"}:  "[A 1]",
		{Segment: "channel:app"}:              "[B 2.1]",
		{Segment: "market:de,channel:app"}:    "[]",
		{Segment: "market:de,market:at"}:      "[B 2.2 A 0.7]",
	} {
		query.Period, query.Date = "DAILY", "2026-04-15"
		if got := fmt.Sprint(shop.Board(query)); got != want {
			t.Errorf("%+v: got %s, want %s", query, got, want)
		}
	}
	if got := shop.Shown("market:de", "B"); got["price"] != "3" || got["currency"] != "EUR" || got["inStock"] != false {
		t.Errorf("in its market, B is %v", got)
	}
}

func TestGeneratedEventsAreValidAndCountTheSameBackwards(t *testing.T) {
	events := oracle.NewGenerator(1, 30, 10*24*time.Hour).WithMarkets().Events(3000, noon)
	signals := append(slices.Clone(ranking.BuiltInSignals), ranking.Signal{Name: "share", EventType: oracle.Shared})
	rules := event.Rules{Calendar: ranking.Calendar{Zone: time.UTC}, Now: noon, Shop: event.Shop{Signals: signals, Currency: oracle.Currency, Rated: oracle.ForeignCurrencies}}
	for _, e := range events {
		if parsed, err := rules.Parse(e.JSON(), time.Time{}); err != nil || !parsed.At.Equal(e.At) {
			t.Fatalf("%s: read as %+v, %v", e.JSON(), parsed, err)
		}
	}
	outcome := func() map[string]string {
		shop := oracle.NewWithRates(time.UTC, events, oracle.Rates{"EUR": {"2026-04-10": "0.85", "2026-04-15": "0.9"}, "JPY": {"2026-01-01": "0.005"}})
		spelled := map[string]string{"the whole shop": fmt.Sprint(shop.Daily(), shop.Catalog)}
		for name, part := range shop.BySegment() {
			spelled[name] = fmt.Sprint(part.Daily())
		}
		return spelled
	}
	forwards := outcome()
	slices.Reverse(events)
	if diff := cmp.Diff(forwards, outcome()); diff != "" {
		t.Error(diff)
	}
}
