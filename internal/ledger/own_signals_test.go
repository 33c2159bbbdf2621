package ledger_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
)

func TestASignalCountsUntilItIsRemovedAndThenStartsAfresh(t *testing.T) {
	s := newShop(t)
	signal := func(eventType, id string) oracle.Event {
		return in(oracle.Event{Type: eventType, ID: id, Product: "A", At: s.Now}, "market:de")
	}
	s.Must(s.Ledger.AddSignal(t.Context(), "share", "SHARED", "test"))
	_, err := s.Ledger.SetWeights(t.Context(), "share=2,cart=0.5", "test")
	s.Must(err)
	result := s.Book(signal("SHARED", "1"), signal("SHARED", "1"), signal("PRODUCT_CARTED", "1"), signal("PRODUCT_VIEWED", "1"))
	s.Expect("an id repeats only within its signal", fmt.Sprint(result.Duplicates, " ", scores(s, "market:de")), "1 A 2.6")

	for what, err := range map[string]error{
		"removing a built-in signal": s.Ledger.RemoveSignal(t.Context(), "cart", ledger.Apply, "test"),
		"adding one for cancels":     s.Ledger.AddSignal(t.Context(), "cancel", "ORDER_CANCELLED", "test"),
	} {
		if !errors.As(err, new(ledger.Invalid)) {
			t.Errorf("%s: %v", what, err)
		}
	}
	s.Must(s.Ledger.RemoveSignal(t.Context(), "share", ledger.Apply, "test"))
	s.Expect("without it", scores(s)+", "+scores(s, "market:de"), "A 0.6, A 0.6")
	s.Must(s.Ledger.AddSignal(t.Context(), "share", "SHARED", "test"))
	s.Book(signal("SHARED", "1"))
	s.Expect("added again", s.SQL(`select signal, count from product_signals_daily order by 1`)+", "+scores(s), "cart 1, share 1, view 1, A 0.6")
	wantVerified(t, s)
}

func TestABatchCanBeBookedAfterItsSignalWasRemoved(t *testing.T) {
	s := newShop(t)
	s.Must(s.Ledger.AddSignal(t.Context(), "share", "SHARED", "test"))
	batch := s.Ledger.NewBatch(ledger.Kafka)
	for _, e := range []event.Event{{Type: "SHARED"}, {Type: "SHARED", ID: "1", Timeless: true}, {Type: "SHARED", Visitor: "v"}, {Type: event.Viewed, ID: "1"}} {
		e.Kind, e.ProductID, e.At = event.IsSignal, "A", s.Now
		batch.Add(&e)
	}
	const counts = `select signal, count from product_signals_daily order by 1`

	s.Must(s.Ledger.RemoveSignal(t.Context(), "share", ledger.Apply, "test"))
	book(t, s.Ledger, batch)
	s.Expect("without the signal", s.SQL(counts), "view 1")

	s.Must(s.Ledger.AddSignal(t.Context(), "share", "SHARED", "test"))
	book(t, s.Ledger, batch)
	s.Expect("no id or visitor of it was remembered", s.SQL(counts), "share 3, view 1")
}
