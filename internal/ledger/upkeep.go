package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	upkeepPause = 15 * time.Second
	// journalKept is how long a version can be read at, and so how long a build may take or a follower be away.
	journalKept = time.Hour
)

// upkeepTx does not wait for the disk. A crash can only undo it whole, and then it is done again.
var upkeepTx = pgx.TxOptions{BeginQuery: writeTx.BeginQuery + `; set local synchronous_commit = off`}

// KeepUp runs Upkeep until ctx ends. Any number of processes may; each skips what another is doing.
func (l *Ledger) KeepUp(ctx context.Context) {
	if ops.Sleep(ctx, upkeepPause) == nil {
		ops.Repeat(ctx, "ledger upkeep", upkeepPause, l.Upkeep)
	}
}

// Upkeep packs the journal into segments, settles it into daily_counts and prunes it. It changes no
// answer: readers add the journal's tail to either. It only keeps that tail short.
func (l *Ledger) Upkeep(ctx context.Context) error {
	if err := l.CheckWhole(ctx); err != nil {
		return err
	}
	// Each part goes on whatever became of the one before, so one damaged day holds up nothing else.
	return errors.Join(l.Pack(ctx, Days.All()), l.Pack(ctx, Hours.All()), l.catchUp(ctx, Days.All(), "settled_version", settle), l.pruneJournal(ctx, journalKept))
}

// Pack brings a window's segments up to date, so that summing it reads each product once for each bucket.
func (l *Ledger) Pack(ctx context.Context, window Window) error {
	return l.catchUp(ctx, window, "packed_version", pack)
}

// catchUp gives apply the journal's tail of each bucket whose cursor column is behind, and moves the cursor.
// It goes on past a bucket that fails, and returns the first such failure.
func (l *Ledger) catchUp(ctx context.Context, w Window, cursor string, apply func(context.Context, pgx.Tx, Bucket, *cells.Tally) error) error {
	rows, _ := l.pool.Query(ctx, `
		with behind as (
			select b.grain, b.slot, k.slot is null as is_new from buckets b left join bucket_upkeep k using (grain, slot)
			where b.grain = $1 and b.slot between $2 and $3 and b.version > coalesce(k.`+cursor+`, 0)),
		added as (insert into bucket_upkeep (grain, slot) select grain, slot from behind where is_new order by slot on conflict do nothing)
		select grain, slot from behind order by slot desc`, w.Grain, w.First, w.Last)
	buckets, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Bucket])
	if err != nil {
		return fmt.Errorf("find buckets for upkeep: %w", err)
	}
	var failure error
	for _, b := range buckets {
		err := pgx.BeginTxFunc(ctx, l.pool, upkeepTx, func(tx pgx.Tx) error {
			var reached Version
			err := tx.QueryRow(ctx, `select `+cursor+` from bucket_upkeep where grain = $1 and slot = $2 for update skip locked`, b.Grain, b.Slot).Scan(&reached)
			if err != nil {
				return err
			}
			var (
				tail   cells.Tally
				packed []byte
			)
			rows, _ := tx.Query(ctx, `select version, cells from journal where grain = $1 and slot = $2 and version > $3 order by version`, b.Grain, b.Slot, reached)
			found, err := pgx.ForEachRow(rows, []any{&reached, &packed}, func() error { return tail.AddPacked(packed) })
			if err != nil || found.RowsAffected() == 0 {
				return err
			}
			if err := apply(ctx, tx, b, &tail); err != nil {
				return err
			}
			_, err = tx.Exec(ctx, `update bucket_upkeep set `+cursor+` = $3 where grain = $1 and slot = $2`, b.Grain, b.Slot, reached)
			return err
		})
		_, refused := errors.AsType[*pgconn.PgError](err)
		switch {
		case err == nil, errors.Is(err, pgx.ErrNoRows):
		case errors.Is(err, cells.ErrDamaged):
			failure = cmp.Or(failure, fmt.Errorf("upkeep of the %s: %w; run shelfrank rebuild", b.describe(), err))
		case refused:
			failure = cmp.Or(failure, fmt.Errorf("upkeep of the %s: %w", b.describe(), err))
		default:
			return fmt.Errorf("upkeep: %w", err) // the server is away, so the others would only wait for it too
		}
	}
	return failure
}

func pack(ctx context.Context, tx pgx.Tx, b Bucket, tail *cells.Tally) error {
	var touched [cells.ShardCount]bool
	var shards []cells.Shard
	for product := range tail.All() {
		if shard := product.Shard(); !touched[shard] {
			touched[shard], shards = true, append(shards, shard)
		}
	}
	var packed []byte
	rows, _ := tx.Query(ctx, `select cells from segments where grain = $1 and slot = $2 and shard = any($3)`, b.Grain, b.Slot, shards)
	if _, err := pgx.ForEachRow(rows, []any{&packed}, func() error { return tail.AddPacked(packed) }); err != nil {
		return err
	}
	return writeSegments(ctx, tx, b, shards, tail)
}

func writeSegments(ctx context.Context, tx pgx.Tx, b Bucket, shards []cells.Shard, counts *cells.Tally) error {
	var packers [cells.ShardCount]cells.Packer
	for product, c := range counts.All() {
		packers[product.Shard()].Append(product, c)
	}
	segments := make([][]byte, len(shards))
	for i, shard := range shards {
		segments[i] = packers[shard].Bytes
	}
	_, err := tx.Exec(ctx, `
		insert into segments (grain, slot, shard, cells)
		select $1, $2, shard, coalesce(cells, '') from unnest($3::smallint[], $4::bytea[]) s (shard, cells)
		on conflict (grain, slot, shard) do update set cells = excluded.cells`, b.Grain, b.Slot, shards, segments)
	return err
}

func settle(ctx context.Context, tx pgx.Tx, b Bucket, tail *cells.Tally) error {
	const rowsPerStatement = 50_000
	var (
		products                          []int32
		views, likes, orders, logs, units []int64
		revenues                          []string
	)
	flush := func() error {
		_, err := tx.Exec(ctx, `
			insert into daily_counts as d (day, product, views, likes, orders, logs, units, revenue)
			select date '1970-01-01' + $1::integer, *
			from unnest($2::integer[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bigint[], $7::bigint[], $8::text[]::numeric[])
			on conflict (day, product) do update
			set views = d.views + excluded.views, likes = d.likes + excluded.likes, orders = d.orders + excluded.orders,
			    logs = d.logs + excluded.logs, units = d.units + excluded.units, revenue = d.revenue + excluded.revenue`,
			b.Slot, products, views, likes, orders, logs, units, revenues)
		products, views, likes, orders, logs, units, revenues = nil, nil, nil, nil, nil, nil, nil
		return err
	}
	for product, c := range tail.All() {
		products, views, likes, orders = append(products, int32(product)), append(views, c.Views), append(likes, c.Likes), append(orders, c.Orders)
		logs, units, revenues = append(logs, c.Logs), append(units, c.Units), append(revenues, c.Revenue.Decimal(4))
		if len(products) == rowsPerStatement {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// pruneJournal forgets the versions older than kept, but for the last of them, and the entries that
// no remaining version can need.
func (l *Ledger) pruneJournal(ctx context.Context, kept time.Duration) error {
	err := pgx.BeginTxFunc(ctx, l.pool, upkeepTx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			with horizon as (
				select max(version) as version from ledger_versions
				where version < `+clockVersion+` - $1 and (select pg_try_advisory_xact_lock(hashtext('shelfrank prune')))),
			forgotten as (delete from ledger_versions where version < (select version from horizon))
			delete from journal j using bucket_upkeep k
			where (j.grain, j.slot) = (k.grain, k.slot) and (select version from horizon) is not null
			  and j.version <= least((select version from horizon), k.packed_version, case when k.grain = 'day' then k.settled_version end)`,
			kept.Microseconds())
		return err
	})
	if err != nil {
		return fmt.Errorf("prune journal: %w", err)
	}
	return nil
}
