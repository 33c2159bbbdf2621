package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// keepForUndo stores the delta so far in source_counts, if it is a file's. An undo has no facts to withdraw these counts by.
func (c *change) keepForUndo(source Source) {
	if source == Kafka {
		return
	}
	if p := c.delta.pack(); len(p.slots) > 0 {
		c.writes.Queue(`
			insert into source_counts (source, series, grain, slot, cells)
			select $1, * from unnest($2::integer[], $3::text[], $4::bigint[], $5::bytea[])`, source, p.series, p.grains, p.slots, p.cells)
	}
}

// withdrawSourceCounts takes back some of the rows that keepForUndo stored, and returns how many.
func (c *change) withdrawSourceCounts(ctx context.Context, source Source) (int, error) {
	var (
		bucket ranking.Bucket
		packed []byte
	)
	rows, _ := c.tx.Query(ctx, `
		delete from source_counts where id in (
			select id from (select id, sum(length(cells)) over (order by id) - length(cells) as bytes_before
			                from (select * from source_counts where source = $1 limit $2) s) s
			where bytes_before < 500000)
		returning series, grain, slot, cells`, source, rowsPerChange)
	found, err := pgx.ForEachRow(rows, []any{&bucket.Series, &bucket.Grain, &bucket.Slot, &packed}, func() error {
		if bucket.Grain == ranking.Hours && bucket.Slot < int64(c.delta.placer.oldestHour) {
			return nil
		}
		return cells.Unpack(packed, func(p cells.Product, counts ranking.Counts) {
			c.delta.withdrawFrom(bucket, p, counts)
		})
	})
	return int(found.RowsAffected()), err
}
