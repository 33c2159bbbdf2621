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

func TestGeneratedEventsAreValidAndCountTheSameBackwards(t *testing.T) {
	events := oracle.NewGenerator(1, 30, 10*24*time.Hour).Events(3000, noon)
	rules := event.Rules{Calendar: ranking.Calendar{Zone: time.UTC}, Now: noon}
	for _, e := range events {
		if parsed, err := rules.Parse(e.JSON(), time.Time{}); err != nil || !parsed.At.Equal(e.At) {
			t.Fatalf("%s: read as %+v, %v", e.JSON(), parsed, err)
		}
	}
	forwards := oracle.New(time.UTC, events)
	slices.Reverse(events)
	backwards := oracle.New(time.UTC, events)
	if diff := cmp.Diff(fmt.Sprint(forwards.Daily(), forwards.Catalog), fmt.Sprint(backwards.Daily(), backwards.Catalog)); diff != "" {
		t.Error(diff)
	}
}
