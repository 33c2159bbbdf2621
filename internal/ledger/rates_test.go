package ledger_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestARateCountsItsDaysAgainEvenIfThatIsInterrupted(t *testing.T) {
	s := newShop(t)
	set := func(from ranking.Day, rate ranking.Rate) error {
		_, err := s.Ledger.SetRates(t.Context(), []ledger.Rate{{Currency: "EUR", From: from, Rate: rate}}, "test")
		return err
	}
	recount := func(want string) {
		t.Helper()
		orders, err := s.Ledger.Recount(t.Context())
		s.Must(err)
		const amounts = `select trim_scale(order_amount) from %s order by metric_date`
		s.Expect("orders and amounts", fmt.Sprint(orders, ": ", s.SQL(fmt.Sprintf(amounts, "product_metrics_daily"))), want)
		s.Expect("the segment", s.SQL(fmt.Sprintf(amounts, "product_segment_metrics_daily")), s.SQL(fmt.Sprintf(amounts, "product_metrics_daily")))
	}
	if err := set(s.Today, ranking.Parity); !errors.As(err, new(ledger.Invalid)) {
		t.Errorf("a rate without the shop's currency: %v", err)
	}
	_, err := ledger.Open(t.Context(), s.Pool, ledger.Shop{Currency: "GBP"})
	s.Must(errors.Join(err, set(s.Today-2, ranking.Parity/2)))
	for day := s.Today - 4; day < s.Today; day++ {
		order := in(testshop.Order(day.String(), "A", 2, "100", s.Noon(day)), "market:de")
		order.Currency = "EUR"
		s.Book(order)
	}
	recount("4: 50, 50, 50, 50")
	s.Must(set(s.Today-1, 2*ranking.Parity))
	recount("1: 50, 50, 50, 200")
	s.Must(set(s.Today-3, ranking.Parity/4))
	recount("2: 25, 25, 50, 200")
	s.Must(set(s.Today-3, ranking.Parity/4))
	recount("0: 25, 25, 50, 200")

	// The recount fails, and a refund arrives before the next.
	s.Must(set(s.Today-3, ranking.Parity))
	s.SQL(`alter table journal add constraint full_disk check (false) not valid`)
	if _, err := s.Ledger.Recount(t.Context()); err == nil {
		t.Fatal("the recount was not interrupted")
	}
	s.SQL(`alter table journal drop constraint full_disk`)
	s.Book(testshop.Refund("r", (s.Today - 4).String(), s.Now, oracle.Item{Product: "A", Quantity: "1"}))
	wantVerified(t, s)
	recount("2: 50, 100, 50, 200")
	wantVerified(t, s)
}
