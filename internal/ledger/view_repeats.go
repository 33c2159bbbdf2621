package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/fingerprint"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// viewRepeats are views and the like that a file had already brought. They are kept so that undoing its import does not lose them.
type viewRepeats struct {
	ids                           []string
	prints                        [][]byte
	files, products, days, series []int32
	hours                         []int64
}

func (r *viewRepeats) add(s *identifiedSignal, id string, series ranking.Series, file Source, product cells.Product) {
	r.ids, r.prints = append(r.ids, id), append(r.prints, s.prints[1].Append(s.prints[0].Append(nil)))
	r.files, r.products = append(r.files, int32(file)), append(r.products, int32(product))
	r.days, r.hours, r.series = append(r.days, int32(s.where.day)), append(r.hours, int64(s.hour)), append(r.series, int32(series))
}

func (r *viewRepeats) queue(writes *pgx.Batch, source Source) {
	if len(r.ids) > 0 {
		writes.Queue(`
			insert into view_repeats (source, id, prints, repeats, product, day, hour, series)
			select $1, * from unnest($2::text[], $3::bytea[], $4::integer[], $5::integer[], $6::integer[], $7::bigint[], $8::integer[])`,
			source, r.ids, r.prints, r.files, r.products, r.days, r.hours, r.series)
	}
}

// countRepeats books some of the views that were left uncounted as repeats of an undone file's, and returns how many.
// It takes them one source at a time.
func (c *change) countRepeats(ctx context.Context, file Source) (int, error) {
	var (
		identified identifiedSignals
		id         string
		products   []cells.Product
		s          identifiedSignal
		source     Source
		product    cells.Product
		packed     []byte
	)
	rows, _ := c.tx.Query(ctx, `
		delete from view_repeats where ctid = any(array(
			select ctid from view_repeats where repeats = $1 and source = (select min(source) from view_repeats where repeats = $1) limit $2))
		returning source, id, prints, product, day, hour, series`, file, rowsPerChange)
	_, err := pgx.ForEachRow(rows, []any{&source, &id, &packed, (*int32)(&product), (*int32)(&s.where.day), &s.hour, &s.where.series}, func() error {
		var prints []fingerprint.Print
		err := fingerprint.Unpack(packed, func(p fingerprint.Print) { prints = append(prints, p) })
		s.prints = [2]fingerprint.Print{}
		copy(s.prints[:], prints)
		s.timeless, s.product, s.where.hour = id != "", int32(len(products)), c.delta.placer.kept(s.hour)
		identified.add(s, id)
		products = append(products, product)
		return err
	})
	if err != nil || len(products) == 0 {
		return 0, err
	}
	asStored := func(series ranking.Series) (ranking.Series, bool) { return series, true }
	if err := c.countUnlessRepeated(ctx, source, identified, products, asStored, new(facts.Outcome)); err != nil {
		return 0, err
	}
	c.keepForUndo(source)
	return len(products), nil
}
