package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// totals are what a row of buckets holds.
type totals struct{ signals, units int64 }

func totalsOf(counts *cells.Tally) (t totals) {
	for _, c := range counts.All() {
		t.signals, t.units = t.signals+c.Views+c.Likes+c.Orders, t.units+c.Units
	}
	return t
}

// storedBucket is a bucket as an audit finds it.
type storedBucket struct {
	Bucket
	totals
	counts    *cells.Tally // its segments and the journal after them
	facts     *cells.Tally // what its facts give; the views in here mean nothing
	unsettled [][]byte     // the journal that daily_counts lacks
	malformed bool
}

func (a Audit) readBucket(ctx context.Context, bucket Bucket, facts *factCounts) (*storedBucket, error) {
	b := &storedBucket{Bucket: bucket, counts: new(cells.Tally)}
	malformed := func(place, format string, args ...any) {
		b.malformed = true
		a.differs(place, b.describe(), 0, format, args...)
	}
	var stamped, packedTo, settledTo, journalTo Version
	err := a.tx.QueryRow(ctx, `
		select coalesce(b.signals, 0), coalesce(b.units, 0), coalesce(b.version, 0), coalesce(k.packed_version, 0), coalesce(k.settled_version, 0),
		       (select coalesce(max(version), 0) from journal where grain = $1 and slot = $2)
		from (select $1::text as grain, $2::bigint as slot) s left join buckets b using (grain, slot) left join bucket_upkeep k using (grain, slot)`,
		b.Grain, b.Slot).Scan(&b.signals, &b.units, &stamped, &packedTo, &settledTo, &journalTo)
	if err != nil {
		return nil, err
	}
	if last := max(journalTo, packedTo, settledTo); stamped < last || stamped > a.Head.Version {
		malformed("buckets", "version %d, should be from %d to %d", stamped, last, a.Head.Version)
	}
	if b.Grain == Hours {
		settledTo = packedTo
	}

	var (
		shard   cells.Shard // -1 for the journal
		version Version
		packed  []byte
	)
	rows, _ := a.tx.Query(ctx, `
		select shard, 0::bigint, cells from segments where grain = $1 and slot = $2
		union all
		select (-1)::smallint, version, cells from journal where grain = $1 and slot = $2 and version > $3`, b.Grain, b.Slot, min(packedTo, settledTo))
	_, err = pgx.ForEachRow(rows, []any{&shard, &version, &packed}, func() error {
		misplaced := false
		unreadable := cells.Unpack(packed, func(p cells.Product, _ ranking.Counts) { misplaced = misplaced || p.Shard() != shard }) != nil
		switch {
		case shard >= 0 && (unreadable || misplaced):
			malformed("segments", "shard %d cannot be read", shard)
			return nil
		case unreadable:
			malformed("journal", "version %d cannot be read", version)
			return nil
		case shard < 0 && version > settledTo:
			b.unsettled = append(b.unsettled, packed)
		}
		if shard < 0 && version <= packedTo {
			return nil
		}
		return b.counts.AddPacked(packed)
	})
	if err != nil {
		return nil, err
	}
	b.facts, err = facts.of(ctx, bucket, b.counts)
	return b, err
}

// readRows returns a day's counts as analysts see them.
func (a Audit) readRows(ctx context.Context, b *storedBucket) (*cells.Tally, error) {
	var (
		counts    cells.Tally
		product   int32
		c         ranking.Counts
		high, low pgtype.Int8
	)
	rows, _ := a.tx.Query(ctx, `
		select product, views, likes, orders, logs, units,
		       div(nullif(revenue, 0), 1e14)::bigint, (mod(nullif(revenue, 0), 1e14) * 10000)::bigint
		from daily_counts where day = $1`, ranking.Day(b.Slot).Time())
	_, err := pgx.ForEachRow(rows, []any{&product, &c.Views, &c.Likes, &c.Orders, &c.Logs, &c.Units, &high, &low}, func() error {
		if product <= 0 {
			b.malformed = true
			a.differs("daily_counts", b.describe(), 0, "a row has the product number %d", product)
			return nil
		}
		c.Revenue = ranking.Wide(high.Int64).Mul(1e18).Add(ranking.Wide(low.Int64))
		counts.Add(cells.Product(product), c)
		return nil
	})
	for i := 0; err == nil && i < len(b.unsettled); i++ {
		err = counts.AddPacked(b.unsettled[i])
	}
	return &counts, err
}

// fitsTotal reports whether the given views are as many as the bucket's total leaves room for.
func (b *storedBucket) fitsTotal(views *cells.Tally) bool {
	left := b.signals
	for _, c := range b.facts.All() {
		left -= c.Likes + c.Orders
	}
	for _, c := range views.All() {
		left -= c.Views
	}
	return left == 0
}

// trusted returns the copy whose views have the most support, or nil at a tie.
// The total counts for more than one copy that agrees, and for less than two.
func (b *storedBucket) trusted(copies []*cells.Tally) (best *cells.Tally) {
	support, holder := map[fingerprint]int{}, map[fingerprint]*cells.Tally{}
	for _, views := range copies {
		kind := viewsPrint(views)
		if holder[kind] == nil && b.fitsTotal(views) {
			support[kind] = 3
		}
		support[kind], holder[kind] = support[kind]+2, views
	}
	most := 0
	for kind, votes := range support {
		if votes > most {
			most, best = votes, holder[kind]
		} else if votes == most {
			best = nil
		}
	}
	return best
}

// rewrite stores what a bucket held at a recent version. The journal after that version stays and is taken
// in again by upkeep, so booking goes on meanwhile, and doing it twice changes nothing.
func (l *Ledger) rewrite(ctx context.Context, b Bucket, at Version, counts *cells.Tally) error {
	err := pgx.BeginFunc(ctx, l.pool, func(tx pgx.Tx) error {
		// Pruning waits, so that a version which is found known keeps the journal after it.
		_, err := tx.Exec(ctx, `
			with unpruned as (select pg_advisory_xact_lock(hashtext('shelfrank prune')))
			insert into bucket_upkeep select $1, $2, $3, $3 from unpruned
			on conflict (grain, slot) do update set packed_version = $3, settled_version = $3`, b.Grain, b.Slot, at)
		if err != nil {
			return err
		}
		if err := stillKnown(ctx, tx, at); err != nil {
			return err
		}
		if err := writeSegments(ctx, tx, b, cells.AllShards, counts); err != nil || b.Grain == Hours {
			return err
		}
		if _, err := tx.Exec(ctx, `delete from daily_counts where day = $1`, ranking.Day(b.Slot).Time()); err != nil {
			return err
		}
		return settle(ctx, tx, b, counts)
	})
	if err != nil {
		return fmt.Errorf("rewrite counts: %w", err)
	}

	earlier := totalsOf(counts)
	_, err = l.change(ctx, func(c *change) error {
		var (
			later  cells.Tally
			packed []byte
		)
		rows, _ := c.tx.Query(ctx, `select cells from journal where grain = $1 and slot = $2 and version > $3`, b.Grain, b.Slot, at)
		if _, err := pgx.ForEachRow(rows, []any{&packed}, func() error { return later.AddPacked(packed) }); err != nil {
			return err
		}
		since := totalsOf(&later)
		// The empty entry lets upkeep reach the bucket's new version.
		c.writes.Queue(`insert into journal values ($1, $2, $3, '')`, b.Grain, b.Slot, c.version)
		c.writes.Queue(`
			insert into buckets values ($1, $2, $3, $4, $5)
			on conflict (grain, slot) do update set version = $3, signals = $4, units = $5`,
			b.Grain, b.Slot, c.version, earlier.signals+since.signals, earlier.units+since.units)
		return stillKnown(ctx, c.tx, at)
	})
	if err != nil {
		return fmt.Errorf("rewrite totals: %w", err)
	}
	return nil
}

func stillKnown(ctx context.Context, tx pgx.Tx, v Version) error {
	found, err := tx.Exec(ctx, `select from ledger_versions where version = $1`, v)
	if err == nil && found.RowsAffected() == 0 {
		return ErrUnknownVersion
	}
	return err
}

// Renew makes every process read the ledger afresh, as after a restore, since what it holds may have come
// from something damaged. Live and published boards are not served until they have been made again.
func (l *Ledger) Renew(ctx context.Context) error {
	_, err := l.change(ctx, func(c *change) error {
		c.forgetVersions()
		c.writes.Queue(`update boards set version = 0 where version >= $1`, c.version)
		c.writes.Queue(`update ledger_head set families_version = version`)
		return nil
	})
	if err != nil {
		return fmt.Errorf("renew: %w", err)
	}
	return nil
}
