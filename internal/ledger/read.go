package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// ErrUnknownVersion means that a version is too old to read at, or was lost in a restore. Start again from the head.
var ErrUnknownVersion = errors.New("the ledger no longer knows that version")

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// Sum returns the counts of some shards in a window, as they stood at a recent version.
func (l *Ledger) Sum(ctx context.Context, window Window, shards []cells.Shard, at Version) (*cells.Tally, error) {
	// Two readers keep PostgreSQL and the decoding both busy.
	halves := slices.Collect(slices.Chunk(shards, (len(shards)+1)/2))
	parts := make([]cells.Tally, len(halves))
	readers, ctx := errgroup.WithContext(ctx)
	for i := range halves {
		readers.Go(func() error {
			return readCounts(ctx, l.pool, window, halves[i], at, func(_ int64, later bool, packed []byte) error {
				if later {
					return cells.Unpack(packed, func(p cells.Product, c ranking.Counts) { parts[i].Add(p, c.Neg()) })
				}
				return parts[i].AddPacked(packed)
			})
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	sum := new(cells.Tally)
	for i := range parts {
		sum.Adopt(&parts[i], halves[i]) // the journal's tail is not sharded, so a part has stray products
	}
	return sum, nil
}

// readCounts visits, in one snapshot, the packed cells that add up to a window at a version. Upkeep may have
// packed past that version since; the journal entries that it took in are visited as later, to be subtracted.
func readCounts(ctx context.Context, db querier, w Window, shards []cells.Shard, at Version, visit func(slot int64, later bool, packed []byte) error) error {
	rows, _ := db.Query(ctx, `
		select 0::bigint, false, null::bytea where not exists (select from ledger_versions where version = $5)
		union all
		select slot, false, cells from segments where grain = $1 and slot between $2 and $3 and shard = any($4)
		union all
		select b.slot, j.version > $5, j.cells
		from buckets b left join bucket_upkeep k using (grain, slot),
		     lateral (select * from journal where grain = b.grain and slot = b.slot
		              and version > least(coalesce(k.packed_version, 0), $5) and version <= greatest(k.packed_version, $5) offset 0) j
		where b.grain = $1 and b.slot between $2 and $3`, w.Grain, w.First, w.Last, shards, at)
	return visitCells(rows, visit)
}

// Journal visits the packed cells that were added to a window after one version, up to another.
// They are valid only during the call.
func (l *Ledger) Journal(ctx context.Context, w Window, after, upTo Version, visit func(packed []byte) error) error {
	rows, _ := l.pool.Query(ctx, `
		select 0::bigint, false, null::bytea
		where not (exists (select from ledger_versions where version = $4) and exists (select from ledger_versions where version = $5))
		union all
		select b.slot, false, j.cells
		from buckets b, lateral (select * from journal where grain = b.grain and slot = b.slot and version > $4 and version <= $5 offset 0) j
		where b.grain = $1 and b.slot between $2 and $3 and b.version > $4`, w.Grain, w.First, w.Last, after, upTo)
	return visitCells(rows, func(_ int64, _ bool, packed []byte) error { return visit(packed) })
}

// visitCells takes a row without cells as the sign of an unknown version.
func visitCells(rows pgx.Rows, visit func(slot int64, later bool, packed []byte) error) error {
	var (
		slot   int64
		later  bool
		packed pgtype.DriverBytes
	)
	_, err := pgx.ForEachRow(rows, []any{&slot, &later, &packed}, func() error {
		if packed == nil {
			return ErrUnknownVersion
		}
		return visit(slot, later, packed)
	})
	if err != nil {
		return fmt.Errorf("read counts: %w", err)
	}
	return nil
}

// Knows reports whether v is a recent version of this ledger.
func (l *Ledger) Knows(ctx context.Context, v Version) (known bool, err error) {
	err = l.pool.QueryRow(ctx, `select exists (select from ledger_versions where version = $1)`, v).Scan(&known)
	return known, err
}
