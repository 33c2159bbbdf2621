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
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// ErrUnknownVersion means that a version is too old to read at, or was lost in a restore. Start again from the head.
var ErrUnknownVersion = errors.New("the ledger no longer knows that version")

// Querier is a pool or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Sum returns the counts of some series and shards in a window, as they stood at a recent version.
func (l *Ledger) Sum(ctx context.Context, series []ranking.Series, window ranking.Window, shards []cells.Shard, at Version) (*cells.Tally, error) {
	// Two readers keep PostgreSQL and the decoding both busy.
	halves := slices.Collect(slices.Chunk(shards, (len(shards)+1)/2))
	parts := make([]cells.Tally, len(halves))
	readers, ctx := errgroup.WithContext(ctx)
	for i := range halves {
		readers.Go(func() error { return sumInto(ctx, l.pool, &parts[i], series, window, halves[i], at) })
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

func sumInto(ctx context.Context, db Querier, sum *cells.Tally, series []ranking.Series, w ranking.Window, shards []cells.Shard, at Version) error {
	return readCounts(ctx, db, series, w, shards, at, func(_ ranking.Bucket, from origin, packed []byte) error { return from.addTo(sum, packed) })
}

// origin says where some packed cells were read.
type origin int32

const (
	inPacked origin = iota
	inJournal
	// Upkeep may have packed past the version that is read. The journal entries that it took in have to be subtracted.
	packedLater
)

func (from origin) addTo(sum *cells.Tally, packed []byte) error {
	if from == packedLater {
		return cells.Unpack(packed, func(p cells.Product, c ranking.Counts) { sum.Add(p, c.Neg()) })
	}
	return sum.AddPacked(packed)
}

// cellsVisitor is given packed cells, which are valid only during the call.
type cellsVisitor func(b ranking.Bucket, from origin, packed []byte) error

// countsQuery finds, in one snapshot, the packed cells that add up to a window at a version.
const countsQuery = `
	select 0 as series, 0::bigint as slot, 0 as origin, null::bytea where not exists (select from ledger_versions where version = $5)
	union all
	select series, slot, 0, cells from packed_counts where series = any($6) and grain = $1 and slot between $2 and $3 and shard = any($4)
	union all
	select b.series, b.slot, 1 + (j.version > $5)::integer, j.cells
	from buckets b left join upkeep_cursors k using (series, grain, slot),
	     lateral (select * from journal where series = b.series and grain = b.grain and slot = b.slot
	              and version > least(coalesce(k.packed_version, 0), $5) and version <= greatest(k.packed_version, $5) offset 0) j
	where b.series = any($6) and b.grain = $1 and b.slot between $2 and $3`

func readCounts(ctx context.Context, db Querier, series []ranking.Series, w ranking.Window, shards []cells.Shard, at Version, visit cellsVisitor) error {
	rows, _ := db.Query(ctx, countsQuery, w.Grain, w.First, w.Last, shards, at, series)
	return visitCells(rows, w.Grain, visit)
}

// Journal visits the packed cells that were added to some series in a window after one version, up to another.
// They are valid only during the call.
func (l *Ledger) Journal(ctx context.Context, series []ranking.Series, w ranking.Window, after, upTo Version, visit func(packed []byte) error) error {
	return l.journal(ctx, series, w, after, upTo, func(_ ranking.Bucket, _ origin, packed []byte) error { return visit(packed) })
}

func (l *Ledger) journal(ctx context.Context, series []ranking.Series, w ranking.Window, after, upTo Version, visit cellsVisitor) error {
	rows, _ := l.pool.Query(ctx, `
		select 0, 0::bigint, 0, null::bytea
		where not (exists (select from ledger_versions where version = $4) and exists (select from ledger_versions where version = $5))
		union all
		select b.series, b.slot, 1, j.cells
		from buckets b, lateral (select * from journal where series = b.series and grain = b.grain and slot = b.slot and version > $4 and version <= $5 offset 0) j
		where b.series = any($6) and b.grain = $1 and b.slot between $2 and $3 and b.version > $4`, w.Grain, w.First, w.Last, after, upTo, series)
	return visitCells(rows, w.Grain, visit)
}

// visitCells takes a row without cells as the sign of an unknown version.
func visitCells(rows pgx.Rows, grain ranking.Grain, visit cellsVisitor) error {
	var (
		b      = ranking.Bucket{Grain: grain}
		from   origin
		packed pgtype.DriverBytes
	)
	_, err := pgx.ForEachRow(rows, []any{(*int32)(&b.Series), &b.Slot, (*int32)(&from), &packed}, func() error {
		if packed == nil {
			return ErrUnknownVersion
		}
		err := visit(b, from, packed)
		if errors.Is(err, cells.ErrDamaged) {
			return damagedIn(b)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("read counts: %w", err)
	}
	return nil
}

func damagedIn(b ranking.Bucket) error {
	return fmt.Errorf("the %s: %w; run shelfrank rebuild", b, cells.ErrDamaged)
}

// MovedProducts returns when each product that got another parent after a version last did.
func (l *Ledger) MovedProducts(ctx context.Context, after Version) (map[cells.Product]Version, error) {
	var (
		moved   = map[cells.Product]Version{}
		product cells.Product
		when    Version
	)
	rows, _ := l.pool.Query(ctx, `select number, parent_version from products where parent_version > $1`, after)
	if _, err := pgx.ForEachRow(rows, []any{&product, &when}, func() error { moved[product] = when; return nil }); err != nil {
		return nil, fmt.Errorf("find moved products: %w", err)
	}
	return moved, nil
}

// EachCell visits the cells that add up to some series and shards in a window, in no order. A product may come several times a bucket.
func (l *Ledger) EachCell(ctx context.Context, series []ranking.Series, w ranking.Window, shards []cells.Shard, at Version, visit func(ranking.Bucket, cells.Product, ranking.Counts)) error {
	var wanted [cells.ShardCount]bool
	for _, shard := range shards {
		wanted[shard] = true
	}
	return readCounts(ctx, l.pool, series, w, shards, at, func(b ranking.Bucket, from origin, packed []byte) error {
		ops.Progress(ctx)
		return cells.Unpack(packed, func(p cells.Product, c ranking.Counts) {
			if from == packedLater {
				c = c.Neg()
			}
			if wanted[p.Shard()] {
				visit(b, p, c)
			}
		})
	})
}

// Knows reports whether v is a recent version of this ledger.
func (l *Ledger) Knows(ctx context.Context, v Version) (known bool, err error) {
	err = l.pool.QueryRow(ctx, `select exists (select from ledger_versions where version = $1)`, v).Scan(&known)
	return known, err
}
