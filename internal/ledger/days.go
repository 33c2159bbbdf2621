package ledger

import (
	"bytes"
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// DayVisitor is given one product's counts of one day.
type DayVisitor func(ranking.Day, cells.Product, ranking.Counts)

// eachDay visits the counts of some series and shards as they stood at a recent version, day by day in order.
// A product comes at most once for each day and series, with its net counts.
func eachDay(ctx context.Context, db Querier, series []ranking.Series, days ranking.Span, shards []cells.Shard, at Version, visit DayVisitor) error {
	var (
		bucket ranking.Bucket
		tail   *cells.Tally // of a bucket with entries in the journal, which have to be summed first
	)
	flush := func() {
		for p, c := range tail.All() {
			if slices.Contains(shards, p.Shard()) {
				visit(ranking.Day(bucket.Slot), p, c)
			}
		}
		tail = nil
	}
	rows, _ := db.Query(ctx, `select * from (`+countsQuery+`) c order by slot, series, origin desc`, ranking.Days, int64(days.First), int64(days.Last), shards, at, series)
	err := visitCells(rows, ranking.Days, func(b ranking.Bucket, from origin, packed []byte) error {
		if b != bucket {
			flush()
			ops.Progress(ctx)
		}
		bucket = b
		if from == inPacked && tail == nil {
			return cells.Unpack(packed, func(p cells.Product, c ranking.Counts) { visit(ranking.Day(b.Slot), p, c) })
		}
		if tail == nil {
			tail = new(cells.Tally)
		}
		return from.addTo(tail, packed)
	})
	flush()
	return err
}

// DayEntries are entries of the journal, each with its day.
type DayEntries []dayEntry

type dayEntry struct {
	day    ranking.Day
	packed []byte
}

// JournalOfDays returns what was added to some series and days after one recent version, up to another.
func (l *Ledger) JournalOfDays(ctx context.Context, series []ranking.Series, days ranking.Span, after, upTo Version) (entries DayEntries, err error) {
	err = l.journal(ctx, series, days.Window(), after, upTo, func(b ranking.Bucket, _ origin, packed []byte) error {
		entries = append(entries, dayEntry{ranking.Day(b.Slot), bytes.Clone(packed)})
		return nil
	})
	return entries, err
}

// Each visits the entries' cells.
func (entries DayEntries) Each(visit DayVisitor) error {
	for _, e := range entries {
		if err := cells.Unpack(e.packed, func(p cells.Product, c ranking.Counts) { visit(e.day, p, c) }); err != nil {
			return err
		}
	}
	return nil
}
