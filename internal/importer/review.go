package importer

import (
	"cmp"
	"context"
	"slices"
)

// review checks what no single row can show, in the files that a plan would book. It can take long, so it holds no lock.
func (im *Importer) review(ctx context.Context, r *reading, p plan) (err error) {
	if r.Kind == Products {
		if err = r.reviewCatalog(ctx); err == nil {
			r.completion, err = im.newCompletion(ctx, r, p.earlier)
		}
		return err
	}
	c := comparison{ledger: im.Ledger, earlier: p.earlier, currency: r.rules.Shop.Currency}
	for _, j := range p.jobs {
		c.files = append(c.files, j.file)
	}
	return r.reviewOrders(ctx, c)
}

// reviewOrders looks at the rows of each order together, for products without a quantity and for files that disagree.
func (r *reading) reviewOrders(ctx context.Context, c comparison) error {
	compares := c.chooseFiles()
	if !slices.ContainsFunc(c.files, (*file).mustGather) {
		return nil
	}
	err := r.eachShard(ctx, c, func(sales []sale) error {
		if findWithoutUnits(c.files, sales); !compares {
			return nil
		}
		return c.compare(ctx, slices.DeleteFunc(sales, func(s sale) bool { return s.version != 0 || s.free || s.quantity < 0 || s.noQuantity }))
	})
	for _, f := range c.files {
		err = cmp.Or(err, r.correctTally(ctx, f))
	}
	return err
}

// eachReviewed is eachEntry with what the review has found applied. An entry that has a rejection must not be booked.
func (r *reading) eachReviewed(ctx context.Context, f *file, chunks []chunk, do func(*entry)) error {
	if len(f.withoutUnits)+len(r.catalog.winners) == 0 && !r.SkipFree {
		return r.eachEntry(ctx, f, chunks, do)
	}
	return r.eachEntry(ctx, f, chunks, func(row *entry) {
		switch e := row.event; {
		case e == nil:
		case row.free && !r.isPricedElsewhere(f, e), r.catalog.losesID(e):
			return
		case r.isWithoutUnits(f, e):
			if row.rejection == nil {
				row.payload = string(e.Draft(r.rules.Calendar.Zone).JSON())
			}
			// A waiting row gets this reason too, since a replay sees one row at a time and would book it.
			row.rejection = new(f.withoutUnitsRejection(e))
		}
		do(row)
	})
}
