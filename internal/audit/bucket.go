package audit

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// storedBucket is a bucket as an audit finds it.
type storedBucket struct {
	ranking.Bucket
	signals, units int64
	checksum       *int64 // nil in a bucket of format 1

	counts    *cells.Tally // its packed counts and the journal after them
	rows      *cells.Tally // its daily_counts and the journal after them; nil if it has no rows
	facts     *cells.Tally // what its facts give; the views in here mean nothing
	malformed bool
}

func (in inspection) readBucket(ctx context.Context, bucket ranking.Bucket, known *factCounts) (*storedBucket, error) {
	b := &storedBucket{Bucket: bucket, counts: new(cells.Tally)}
	malformed := func(place, format string, args ...any) {
		b.malformed = true
		in.differs(place, in.bucketName(bucket), 0, format, args...)
	}
	const isBucket = `series = $1 and grain = $2 and slot = $3`
	var stamped, packedTo, settledTo, journalTo ledger.Version
	err := in.snapshot.QueryRow(ctx, `
		select coalesce(b.signals, 0), coalesce(b.units, 0), case when b.version is null then 0 else b.checksum end, coalesce(b.version, 0),
		       coalesce(k.packed_version, 0), coalesce(k.settled_version, 0), (select coalesce(max(version), 0) from journal where `+isBucket+`)
		from (select $1::integer as series, $2::text as grain, $3::bigint as slot) s
		left join buckets b using (series, grain, slot) left join upkeep_cursors k using (series, grain, slot)`,
		b.Series, b.Grain, b.Slot).Scan(&b.signals, &b.units, &b.checksum, &stamped, &packedTo, &settledTo, &journalTo)
	if err != nil {
		return nil, err
	}
	if last := max(journalTo, packedTo, settledTo); stamped < last || stamped > in.state.Version {
		malformed("buckets", "version %d, should be from %d to %d", stamped, last, in.state.Version)
	}
	if !ledger.HasRows(bucket) {
		settledTo = packedTo
	} else if b.rows, err = in.readRows(ctx, b); err != nil {
		return nil, err
	}

	var (
		shard   cells.Shard // -1 for the journal
		version ledger.Version
		packed  []byte
	)
	rows, _ := in.snapshot.Query(ctx, `
		select shard, 0::bigint, cells from packed_counts where `+isBucket+`
		union all
		select (-1)::smallint, version, cells from journal where `+isBucket+` and version > $4`, b.Series, b.Grain, b.Slot, min(packedTo, settledTo))
	_, err = pgx.ForEachRow(rows, []any{&shard, &version, &packed}, func() error {
		misplaced := false
		unreadable := cells.Unpack(packed, func(p cells.Product, _ ranking.Counts) { misplaced = misplaced || p.Shard() != shard }) != nil
		switch {
		case shard >= 0 && (unreadable || misplaced):
			malformed("packed_counts", "shard %d cannot be read", shard)
			return nil
		case unreadable:
			malformed("journal", "version %d cannot be read", version)
			return nil
		case shard < 0 && version > settledTo && b.rows != nil:
			_ = b.rows.AddPacked(packed) // it has just been read
		}
		if shard < 0 && version <= packedTo {
			return nil
		}
		return b.counts.AddPacked(packed)
	})
	if err != nil {
		return nil, err
	}
	b.facts, err = known.of(ctx, bucket, b.counts)
	return b, err
}

// readRows returns a day's rows of daily_counts.
func (in inspection) readRows(ctx context.Context, b *storedBucket) (*cells.Tally, error) {
	var (
		counts    cells.Tally
		product   int32
		c         ranking.Counts
		high, low pgtype.Int8
	)
	rows, _ := in.snapshot.Query(ctx, `
		select product, views, likes, orders, logs, units,
		       div(nullif(revenue, 0), 1e14)::bigint, (mod(nullif(revenue, 0), 1e14) * 10000)::bigint
		from daily_counts where day = $1`, ranking.Day(b.Slot).Time())
	_, err := pgx.ForEachRow(rows, []any{&product, &c.Views, &c.Likes, &c.Orders, &c.Logs, &c.Units, &high, &low}, func() error {
		if product <= 0 {
			b.malformed = true
			in.differs("daily_counts", in.bucketName(b.Bucket), 0, "a row has the product number %d", product)
			return nil
		}
		c.Revenue = ranking.Wide(high.Int64).Mul(1e18).Add(ranking.Wide(low.Int64))
		counts.Add(cells.Product(product), c)
		return nil
	})
	return &counts, err
}

// matchesViews reports whether the views in some counts are those that were booked in the bucket. Without a checksum, it compares their total.
func (b *storedBucket) matchesViews(counts *cells.Tally) bool {
	if b.checksum != nil {
		return viewsChecksum(counts).Stored() == *b.checksum
	}
	left := b.signals
	for _, c := range b.facts.All() {
		left -= c.Likes + c.Orders
	}
	for _, c := range counts.All() {
		left -= c.Views
	}
	return left == 0
}

// trustedViews returns the copy whose views match the bucket's checksum, or nil if none can be trusted.
// If none matches though several agree, it is the bucket's own row that is wrong.
func (b *storedBucket) trustedViews(copies []*cells.Tally) *cells.Tally {
	if matching := slices.DeleteFunc(slices.Clone(copies), func(c *cells.Tally) bool { return !b.matchesViews(c) }); len(matching) > 0 {
		copies = matching
	} else if len(copies) == 1 {
		return nil
	}
	if slices.ContainsFunc(copies[1:], func(c *cells.Tally) bool { return viewsChecksum(c) != viewsChecksum(copies[0]) }) {
		return nil
	}
	return copies[0]
}
