package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Pack brings the packed counts of a window up to date, so that summing it reads each product once for each bucket.
func (l *Ledger) Pack(ctx context.Context, series []ranking.Series, window ranking.Window) error {
	return l.catchUp(ctx, series, window, "packed_version", addToPacked)
}

// addToPacked adds counts to the shards of a bucket that they touch. It changes tail.
func addToPacked(ctx context.Context, tx pgx.Tx, b ranking.Bucket, tail *cells.Tally) error {
	var touched [cells.ShardCount]bool
	var shards []cells.Shard
	for product := range tail.All() {
		if shard := product.Shard(); !touched[shard] {
			touched[shard] = true
			shards = append(shards, shard)
		}
	}
	var packed []byte
	rows, _ := tx.Query(ctx, `select cells from packed_counts where `+isBucket+` and shard = any($4)`, b.Series, b.Grain, b.Slot, shards)
	if _, err := pgx.ForEachRow(rows, []any{&packed}, func() error { return tail.AddPacked(packed) }); err != nil {
		return err
	}
	return writePacked(ctx, tx, b, shards, tail)
}

func writePacked(ctx context.Context, tx pgx.Tx, b ranking.Bucket, shards []cells.Shard, counts *cells.Tally) error {
	var packers [cells.ShardCount]cells.Packer
	for product, c := range counts.All() {
		packers[product.Shard()].Append(product, c)
	}
	packed := make([][]byte, len(shards))
	for i, shard := range shards {
		packed[i] = packers[shard].Bytes
	}
	_, err := tx.Exec(ctx, `
		insert into packed_counts (series, grain, slot, shard, cells)
		select $1, $2, $3, shard, coalesce(cells, '') from unnest($4::smallint[], $5::bytea[]) s (shard, cells)
		on conflict (series, grain, slot, shard) do update set cells = excluded.cells`, b.Series, b.Grain, b.Slot, shards, packed)
	return err
}
