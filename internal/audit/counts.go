package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// checkCounts checks every day, and the hours of the last week, one at a time.
//
// Likes and orders are computed again from their facts. Views and the like leave no fact, so they
// are checked against their bucket's checksum, and mended from a copy that matches it.
func (in inspection) checkCounts(ctx context.Context) error {
	firstWithHours := in.Ledger.FirstDayWithHours()
	known, err := in.readFacts(ctx, ranking.Hour(in.Ledger.Calendar.At(firstWithHours, 0).Unix()))
	if err != nil {
		return err
	}
	if in.mend && known.damaged {
		return errors.New("some orders cannot be read, so counts cannot be made from them: restore a backup")
	}

	rows, _ := in.snapshot.Query(ctx, `
		with recursive days (day) as (
			select min(day) from daily_counts
			union all
			select (select min(day) from daily_counts where day > days.day) from days where day is not null)
		select 0, 'day', (day - date '1970-01-01')::bigint from days where day is not null
		union select series, grain, slot from buckets union select series, grain, slot from packed_counts union select series, grain, slot from journal`)
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[ranking.Bucket])
	if err != nil {
		return fmt.Errorf("list buckets: %w", err)
	}
	hoursOf := map[ranking.Bucket][]ranking.Bucket{} // by day
	for _, b := range slices.AppendSeq(stored, maps.Keys(known.checksums)) {
		day := ranking.DayBucket(known.dayOf(b)).In(b.Series)
		switch {
		case !in.state.Counts(b.Series): // its signal or its segment was removed
		case b.Grain == ranking.Days:
			hoursOf[day] = slices.Clip(hoursOf[day]) // a day without hours needs its key too
		case b.Slot >= int64(known.firstHour) && !slices.Contains(hoursOf[day], b):
			hoursOf[day] = append(hoursOf[day], b)
		}
	}
	for _, day := range slices.SortedFunc(maps.Keys(hoursOf), func(a, b ranking.Bucket) int {
		return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Series, b.Series))
	}) {
		if err := in.checkDay(ctx, known, day, hoursOf[day], day.Slot >= int64(firstWithHours)); err != nil {
			return fmt.Errorf("check the %s: %w", day, err)
		}
	}
	return nil
}

// checkDay checks a day and its hours. A day's views are stored up to three times: packed, in
// daily_counts, and in its hours. The copy that matches the checksum is taken to be right.
func (in inspection) checkDay(ctx context.Context, known *factCounts, bucket ranking.Bucket, hours []ranking.Bucket, hasHours bool) error {
	day, err := in.readBucket(ctx, bucket, known)
	if err != nil {
		return err
	}
	copies := []*cells.Tally{day.counts}
	if day.rows != nil {
		copies = append(copies, day.rows)
	}

	// An hour whose views do not match its checksum is set aside: the day may show what they were.
	var (
		allHours cells.Tally
		suspects []*storedBucket
	)
	for _, b := range hours {
		hour, err := in.readBucket(ctx, b, known)
		if err != nil {
			return err
		}
		addViews(&allHours, hour.counts, 1)
		if !hour.matchesViews(hour.counts) {
			suspects = append(suspects, hour)
		} else if err := in.checkBucket(ctx, hour, hour.counts); err != nil {
			return err
		}
	}
	if hasHours {
		copies = append(copies, &allHours)
	}

	views := day.trustedViews(copies)
	if views == nil {
		in.differs("views", in.bucketName(bucket), 0, "the copies disagree, and nothing shows which is right")
		in.mend, views = false, day.counts
	}
	if err := in.checkBucket(ctx, day, views); err != nil {
		return err
	}

	explained := len(suspects) == 1 || viewsChecksum(&allHours) == viewsChecksum(views)
	in.mend = in.mend && explained
	for _, hour := range suspects {
		var right cells.Tally
		addViews(&right, hour.counts, 1)
		if len(suspects) == 1 { // it should hold what the other hours leave of the day
			addViews(&right, views, 1)
			addViews(&right, &allHours, -1)
		}
		if err := in.checkBucket(ctx, hour, &right); err != nil {
			return err
		}
	}
	if hasHours && !explained {
		var dayViews cells.Tally
		addViews(&dayViews, views, 1)
		in.compare("hours", in.bucketName(bucket), &allHours, &dayViews)
	}
	return nil
}

// checkBucket compares a bucket, and its rows if it has any, with the given views and its facts.
// When mending, it rewrites a bucket that differs.
func (in inspection) checkBucket(ctx context.Context, b *storedBucket, views *cells.Tally) error {
	right, name := new(cells.Tally), in.bucketName(b.Bucket)
	addViews(right, views, 1)
	for p, c := range b.facts.All() {
		c.Views = 0
		right.Add(p, c)
	}
	damaged := in.compare("packed_counts", name, b.counts, right)
	if b.rows != nil {
		damaged = in.compare("daily_counts", name, b.rows, right) || damaged
	}
	if want := ledger.TotalsOf(right); b.signals != want.Signals || b.units != want.Units {
		damaged = true
		in.differs("buckets", name, 0, "signals %d and units %d, should be %d and %d", b.signals, b.units, want.Signals, want.Units)
	} else if !b.matchesViews(right) {
		damaged = true
		in.differs("buckets", name, 0, "the checksum is not that of its views")
	}
	if in.mend && (damaged || b.malformed) {
		return in.Ledger.RewriteBucket(ctx, b.Bucket, in.state.Version, right)
	}
	return nil
}

func addViews(to, from *cells.Tally, sign int64) {
	for p, c := range from.All() {
		to.Add(p, ranking.Counts{Views: sign * c.Views})
	}
}

func viewsChecksum(counts *cells.Tally) cells.Checksum { return ledger.TotalsOf(counts).Views }
