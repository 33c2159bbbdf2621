package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
)

// viewRepeats are views that a file had already brought. They are kept so that undoing its import does not lose them.
type viewRepeats struct {
	ids                   []string
	files, products, days []int32
	hours                 []int64
}

func (r *viewRepeats) add(view *viewWithID, file Source, product cells.Product) {
	r.ids, r.files, r.products = append(r.ids, view.id), append(r.files, int32(file)), append(r.products, int32(product))
	r.days, r.hours = append(r.days, int32(view.where.day)), append(r.hours, int64(view.where.hour))
}

func (r *viewRepeats) queue(writes *pgx.Batch, source Source) {
	if len(r.ids) > 0 {
		writes.Queue(`
			insert into view_repeats (source, id, repeats, product, day, hour)
			select $1, * from unnest($2::text[], $3::integer[], $4::integer[], $5::integer[], $6::bigint[]) on conflict do nothing`,
			source, r.ids, r.files, r.products, r.days, r.hours)
	}
}

// countRepeats books some of one source's views that were duplicates of those in file.
func (c *change) countRepeats(ctx context.Context, file Source) (int, error) {
	var (
		b    Batch
		view viewWithID
	)
	rows, _ := c.tx.Query(ctx, `
		delete from view_repeats r where (id, source) in (
			select id, source from view_repeats where repeats = $1 and source = (select min(source) from view_repeats where repeats = $1) limit $2)
		returning id, source, (select id from products where number = r.product), day, hour`, file, rowsPerChange)
	_, err := pgx.ForEachRow(rows, []any{&view.id, &b.source, &view.product, (*int32)(&view.where.day), &view.where.hour}, func() error {
		if view.where.hour < c.delta.placer.oldestHour {
			view.where.hour = 0
		}
		b.viewsWithID = append(b.viewsWithID, view)
		return nil
	})
	if err != nil || len(b.viewsWithID) == 0 {
		return 0, err
	}
	if err := c.number(ctx, b.source, b.productIDs); err != nil {
		return 0, err
	}
	return len(b.viewsWithID), c.bookFactless(ctx, &b, new(facts.Outcome))
}
