package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/facts"
)

// checkOrders checks that every order counts at the rates of its days, and once for each family.
func (in inspection) checkOrders(ctx context.Context) error {
	var pending bool
	if err := in.snapshot.QueryRow(ctx, `select exists (select from rate_recounts) or exists (select from family_recounts)`).Scan(&pending); err != nil {
		return fmt.Errorf("look for a recount: %w", err)
	}
	if pending && !in.mend {
		in.waits("order_facts", "orders", "a rate or a parent has changed; the next refresh counts its orders again")
		return nil
	}
	rateOf, err := in.snapshot.Rates(ctx)
	if err != nil {
		return err
	}
	tops, err := in.snapshot.Tops(ctx)
	if err != nil {
		return err
	}

	var wrong []string
	err = in.eachOrder(ctx, func(id string, o *facts.Order, unreadable error) {
		if unreadable != nil {
			return // checkCounts reports it
		}
		applied := o.Rates()
		o.SetRates(rateOf)
		switch {
		case !slices.Equal(applied, o.Rates()):
			in.differs("order_facts", "order "+id, 0, "counts at another rate than that of its day")
		case o.SetFamilies(tops):
			in.differs("order_facts", "order "+id, 0, "counts by other parents than its products have")
		default:
			return
		}
		wrong = append(wrong, id)
	})
	if err != nil || !in.mend {
		return err
	}
	return in.Ledger.RecountOrders(ctx, wrong)
}
