package ledger_test

import (
	"strconv"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestAnUndoTakesBackAnImportsSegments(t *testing.T) {
	const file = ledger.Source(1)
	s := newShop(t)
	s.Book(in(testshop.Order("1", "A", 1, "", s.Now), "market:de"))
	earlier := s.Now.Add(-time.Minute)
	s.BookFrom(file, in(testshop.Order("1", "A", 1, "", earlier), "market:fr"), in(testshop.View("B", earlier), "market:de"),
		in(testshop.Like("B", "u", earlier), "channel:app"), in(oracle.Event{Type: "PRODUCT_CARTED", Product: "B", At: earlier}, "market:de"))
	s.Expect("Germany and France", scores(s, "market:de")+"; "+scores(s, "market:fr"), "B 0.1; A 0.7")
	s.Must(s.Ledger.Upkeep(t.Context()))

	removed, err := s.Ledger.UndoFile(t.Context(), file, ledger.Apply)
	if s.Must(err); removed != (ledger.Removed{Views: 1, Signals: 1, Likes: 1, Orders: 1}) {
		t.Errorf("%+v", removed)
	}
	s.Expect("labels", segmentLabels(s), "[market:de]")
	s.Expect("counts", s.SQL(`select segment, product_id, signal, count from product_segment_signals_daily`), `{"market": "de"} A order 1`)
	wantVerified(t, s)
}

func TestTwoFilesBookedAtOnceShareTheirOrders(t *testing.T) {
	s := newShop(t)
	const batches, ordersPerBatch = 10, 20
	// Both files have every order with the product A, of which the larger quantity counts. Each adds a product of its own.
	bookFile := func(file ledger.Source, ownProduct string) func() error {
		l := anotherProcess(t, s)
		return func() error {
			for n := range batches {
				batch := l.NewBatch(file)
				for order := n * ordersPerBatch; order < (n+1)*ordersPerBatch; order++ {
					for _, product := range []string{"A", ownProduct} {
						batch.Add(&event.Event{
							Type: event.Ordered, Kind: event.IsOrder, Row: true, OrderID: strconv.Itoa(order), At: s.Now,
							Items: []event.Item{{ProductID: product, Quantity: int64(file)}},
						})
					}
				}
				if _, err := l.Book(t.Context(), batch); err != nil {
					return err
				}
			}
			return nil
		}
	}
	together := func(tasks ...func() error) {
		var group errgroup.Group
		for _, task := range tasks {
			group.Go(task)
		}
		s.Must(group.Wait())
		wantVerified(t, s)
	}

	together(bookFile(1, "B"), bookFile(2, "C"))
	s.Expect("both files", s.SQL(totals), "A 0 0 200 400, B 0 0 200 200, C 0 0 200 400")

	together(bookFile(3, "C"), func() error {
		_, err := s.Ledger.UndoFile(t.Context(), 2, ledger.Apply)
		return err
	})
	s.Expect("one undone while a third is booked", s.SQL(totals), "A 0 0 200 600, B 0 0 200 200, C 0 0 200 600")
}
