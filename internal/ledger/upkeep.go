package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

const (
	upkeepPause = 15 * time.Second
	// journalKept is how long a version can be read at, and so how long a build may take or a follower be away.
	journalKept = time.Hour
)

const isBucket = `series = $1 and grain = $2 and slot = $3`

// upkeepTx does not wait for the disk. A crash can only undo it whole, and then it is done again.
var upkeepTx = pgx.TxOptions{BeginQuery: WriteTx.BeginQuery + `; set local synchronous_commit = off`}

// RunUpkeep runs Upkeep until ctx ends. Any number of processes may; each skips what another is doing.
func (l *Ledger) RunUpkeep(ctx context.Context) {
	if ops.Sleep(ctx, upkeepPause) == nil {
		ops.Repeat(ctx, "ledger upkeep", upkeepPause, l.Upkeep)
	}
}

// Upkeep takes the journal into packed_counts and daily_counts, and prunes it. It changes no
// answer: readers add the journal's tail to either. It only keeps that tail short.
func (l *Ledger) Upkeep(ctx context.Context) error {
	if err := l.CheckNotRestoring(ctx); err != nil {
		return err
	}
	d, err := l.Definitions(ctx)
	if err != nil {
		return err
	}
	// Each part goes on whatever became of the one before, so one damaged day holds up nothing else.
	return errors.Join(
		l.Pack(ctx, d.allSeries(), ranking.Days.All()),
		l.Pack(ctx, d.allSeries(), ranking.Hours.All()),
		l.catchUp(ctx, []ranking.Series{0}, ranking.Days.All(), "settled_version", addToDailyCounts),
		l.sortOrderIndex(ctx),
		l.pruneJournal(ctx, journalKept),
	)
}

// catchUp gives apply the journal's tail of each bucket whose cursor column is behind, and moves the cursor.
// It goes on past a bucket that fails, and returns the first such failure.
func (l *Ledger) catchUp(ctx context.Context, series []ranking.Series, w ranking.Window, cursor string, apply tailApplier) error {
	rows, _ := l.pool.Query(ctx, `
		with behind as (
			select b.series, b.grain, b.slot, k.slot is null as is_new from buckets b left join upkeep_cursors k using (series, grain, slot)
			where b.series = any($4) and b.grain = $1 and b.slot between $2 and $3 and b.version > coalesce(k.`+cursor+`, 0)),
		added as (insert into upkeep_cursors (series, grain, slot) select series, grain, slot from behind where is_new order by series, slot on conflict do nothing)
		select series, grain, slot from behind order by slot desc, series`, w.Grain, w.First, w.Last, series)
	buckets, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ranking.Bucket])
	if err != nil {
		return fmt.Errorf("find buckets for upkeep: %w", err)
	}
	// Buckets are independent, and most of the work is PostgreSQL's, which gives one connection one core.
	failures := make([]error, len(buckets))
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(2)
	for i, b := range buckets {
		workers.Go(func() error {
			err := l.catchUpBucket(ctx, b, cursor, apply)
			ops.Progress(ctx)
			_, refused := errors.AsType[*pgconn.PgError](err)
			switch {
			case err == nil, errors.Is(err, pgx.ErrNoRows):
			case errors.Is(err, cells.ErrDamaged):
				failures[i] = fmt.Errorf("upkeep of %w", damagedIn(b))
			case refused:
				failures[i] = fmt.Errorf("upkeep of the %s: %w", b, err)
			default:
				return fmt.Errorf("upkeep: %w", err) // the server is away, so the others would only wait for it too
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return cmp.Or(failures...)
}

// tailApplier takes in what the journal has added to a bucket.
type tailApplier func(context.Context, pgx.Tx, ranking.Bucket, *cells.Tally) error

// catchUpBucket returns pgx.ErrNoRows if another process is working on the bucket.
func (l *Ledger) catchUpBucket(ctx context.Context, b ranking.Bucket, cursor string, apply tailApplier) error {
	return pgx.BeginTxFunc(ctx, l.pool, upkeepTx, func(tx pgx.Tx) error {
		var reached Version
		err := tx.QueryRow(ctx, `select `+cursor+` from upkeep_cursors where `+isBucket+` for update skip locked`, b.Series, b.Grain, b.Slot).Scan(&reached)
		if err != nil {
			return err
		}
		var (
			tail   cells.Tally
			packed []byte
		)
		rows, _ := tx.Query(ctx, `select version, cells from journal where `+isBucket+` and version > $4 order by version`, b.Series, b.Grain, b.Slot, reached)
		found, err := pgx.ForEachRow(rows, []any{&reached, &packed}, func() error { return tail.AddPacked(packed) })
		if err != nil || found.RowsAffected() == 0 {
			return err
		}
		if err := apply(ctx, tx, b, &tail); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `update upkeep_cursors set `+cursor+` = $4 where `+isBucket, b.Series, b.Grain, b.Slot, reached)
		return err
	})
}
