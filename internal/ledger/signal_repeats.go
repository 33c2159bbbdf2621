package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// signalRepeats are views and the like that a file had already brought. They are kept so that undoing its import does not lose them.
type signalRepeats struct {
	ids                           []string
	files, products, days, series []int32
	hours                         []int64
}

func (r *signalRepeats) add(view *signalWithID, series ranking.Series, file Source, product cells.Product) {
	r.ids, r.files, r.products = append(r.ids, view.id), append(r.files, int32(file)), append(r.products, int32(product))
	r.days, r.hours, r.series = append(r.days, int32(view.where.day)), append(r.hours, int64(view.where.hour)), append(r.series, int32(series))
}

func (r *signalRepeats) queue(writes *pgx.Batch, source Source) {
	if len(r.ids) > 0 {
		writes.Queue(`
			insert into view_repeats (source, id, repeats, product, day, hour, series)
			select $1, * from unnest($2::text[], $3::integer[], $4::integer[], $5::integer[], $6::bigint[], $7::integer[]) on conflict do nothing`,
			source, r.ids, r.files, r.products, r.days, r.hours, r.series)
	}
}

// countRepeats books some of one source's views that were duplicates of those in file.
func (c *change) countRepeats(ctx context.Context, file Source) (int, error) {
	var (
		b    Batch
		view signalWithID
	)
	rows, _ := c.tx.Query(ctx, `
		delete from view_repeats r where (id, source) in (
			select id, source from view_repeats where repeats = $1 and source = (select min(source) from view_repeats where repeats = $1) limit $2)
		returning id, source, (select id from products where number = r.product), day, hour, series`, file, rowsPerChange)
	_, err := pgx.ForEachRow(rows, []any{&view.id, &b.source, &view.product, (*int32)(&view.where.day), &view.where.hour, &view.where.series}, func() error {
		if view.where.hour < c.delta.placer.oldestHour {
			view.where.hour = 0
		}
		b.signalsWithID = append(b.signalsWithID, view)
		return nil
	})
	if err != nil || len(b.signalsWithID) == 0 {
		return 0, err
	}
	if err := c.number(ctx, b.source, b.productIDs); err != nil {
		return 0, err
	}
	return len(b.signalsWithID), c.bookWithoutFacts(ctx, &b, func(stored ranking.Series) (ranking.Series, bool) { return stored, true }, new(facts.Outcome))
}
