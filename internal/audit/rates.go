package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/facts"
)

// rates checks that every order in another currency counts at the rate of its day.
func (in inspection) rates(ctx context.Context) error {
	if len(in.state.Rated) == 0 {
		return nil
	}
	rateOf, err := in.snapshot.Rates(ctx)
	if err != nil {
		return err
	}
	var pending bool
	if err := in.snapshot.QueryRow(ctx, `select exists (select from rate_recounts)`).Scan(&pending); err != nil {
		return fmt.Errorf("look for a recount: %w", err)
	}
	if pending && !in.mend {
		in.waits("order_facts", "rates", "a rate has changed; the next refresh counts its orders again")
		return nil
	}

	var wrong []string
	err = in.eachOrder(ctx, func(id string, o *facts.Order, unreadable error) {
		applied := o.Rates()
		if o.SetRates(rateOf); unreadable == nil && !slices.Equal(applied, o.Rates()) {
			in.differs("order_facts", "order "+id, 0, "counts at another rate than that of its day")
			wrong = append(wrong, id)
		}
	})
	if err != nil || !in.mend {
		return err
	}
	return in.Ledger.RecountOrders(ctx, wrong)
}
