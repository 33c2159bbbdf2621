package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Difference is one place where what is stored does not follow from what it was made of.
type Difference struct {
	Place   string // the table or the store
	Subject string // such as a day or a board
	Product cells.Product
	Detail  string
}

// Audit compares what a snapshot holds with what its facts give, and calls Report for each difference.
// With Mend it also writes what is right into the ledger. Call Renew after that.
type Audit struct {
	*Snapshot
	Report func(Difference)
	Mend   bool
}

func (a Audit) differs(place string, subject any, p cells.Product, format string, args ...any) {
	a.Report(Difference{place, fmt.Sprint(subject), p, fmt.Sprintf(format, args...)})
}

func (b Bucket) describe() string {
	if b.Grain == Days {
		return "day " + ranking.Day(b.Slot).String()
	}
	return "hour " + time.Unix(b.Slot, 0).UTC().Format("2006-01-02T15:04Z")
}

// Counts checks every day, and the hours of the last week, one at a time.
//
// Likes and orders are computed again from their facts. Views leave no fact, so their copies are held
// against each other: the packed counts, the rows of daily_counts, the day's hours and the bucket's total.
func (a Audit) Counts(ctx context.Context) error {
	// Older hours are no longer booked in full.
	firstWithHours := a.ledger.Calendar.Day(time.Now().Add(time.Hour-hoursBooked)) + 1
	firstHour := a.ledger.Calendar.At(firstWithHours, 0).Unix()
	facts, err := a.readFacts(ctx, firstHour)
	if err != nil {
		return err
	}
	if a.Mend && facts.damaged {
		return errors.New("some orders cannot be read, so counts cannot be made from them: restore a backup")
	}

	rows, _ := a.tx.Query(ctx, `
		with recursive days (day) as (
			select min(day) from daily_counts
			union all
			select (select min(day) from daily_counts where day > days.day) from days where day is not null)
		select 'day', (day - date '1970-01-01')::bigint from days where day is not null
		union select grain, slot from buckets union select grain, slot from segments union select grain, slot from journal`)
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Bucket])
	if err != nil {
		return fmt.Errorf("list buckets: %w", err)
	}
	buckets := slices.AppendSeq(stored, maps.Keys(facts.prints))
	slices.SortFunc(buckets, func(a, b Bucket) int { return cmp.Or(cmp.Compare(a.Grain, b.Grain), cmp.Compare(a.Slot, b.Slot)) })
	hoursOf := map[ranking.Day][]Bucket{}
	for _, b := range slices.Compact(buckets) {
		if b.Grain == Days {
			hoursOf[ranking.Day(b.Slot)] = nil
		} else if b.Slot >= firstHour {
			day := a.ledger.Calendar.Day(time.Unix(b.Slot, 0))
			hoursOf[day] = append(hoursOf[day], b)
		}
	}
	for _, day := range slices.Sorted(maps.Keys(hoursOf)) {
		if err := a.day(ctx, facts, day, hoursOf[day], day >= firstWithHours); err != nil {
			return fmt.Errorf("check %s: %w", day, err)
		}
	}
	return nil
}

func (a Audit) day(ctx context.Context, facts *factCounts, day ranking.Day, hours []Bucket, hasHours bool) error {
	packed, err := a.readBucket(ctx, DayBucket(day), facts)
	if err != nil {
		return err
	}
	rows, err := a.readRows(ctx, packed)
	if err != nil {
		return err
	}
	copies := []*cells.Tally{packed.counts, rows}

	// An hour that disagrees with its own total is set aside: the day may tell what its views were.
	var (
		allHours cells.Tally
		suspects []Bucket
	)
	for _, b := range hours {
		hour, err := a.readBucket(ctx, b, facts)
		if err != nil {
			return err
		}
		addViews(&allHours, hour.counts, 1)
		if !hour.fitsTotal(hour.counts) {
			suspects = append(suspects, b)
		} else if err := a.judge(ctx, hour, hour.counts, nil); err != nil {
			return err
		}
	}
	if hasHours {
		copies = append(copies, &allHours)
	}

	views := packed.trusted(copies)
	if views == nil {
		a.differs("views", packed.describe(), 0, "the copies disagree, and nothing shows which is right")
		a.Mend, views = false, packed.counts
	}
	if err := a.judge(ctx, packed, views, rows); err != nil {
		return err
	}

	explained := viewsPrint(&allHours) == viewsPrint(views)
	for _, b := range suspects {
		quiet := a
		quiet.Report = func(Difference) {}
		hour, err := quiet.readBucket(ctx, b, facts)
		if err != nil {
			return err
		}
		var right cells.Tally
		if addViews(&right, hour.counts, 1); len(suspects) == 1 {
			addViews(&right, views, 1)
			addViews(&right, &allHours, -1)
			explained = true
		}
		certain := a
		certain.Mend = a.Mend && explained
		if err := certain.judge(ctx, hour, &right, nil); err != nil {
			return err
		}
	}
	if hasHours && !explained {
		var dayViews cells.Tally
		addViews(&dayViews, views, 1)
		a.compare("hours", packed.describe(), &allHours, &dayViews)
	}
	return nil
}

// judge compares a bucket, and its rows if it has any, with the given views and its facts.
func (a Audit) judge(ctx context.Context, b *storedBucket, views, rows *cells.Tally) error {
	right := new(cells.Tally)
	addViews(right, views, 1)
	for p, c := range b.facts.All() {
		c.Views = 0
		right.Add(p, c)
	}
	damaged := a.compare("segments", b.describe(), b.counts, right)
	if rows != nil {
		damaged = a.compare("daily_counts", b.describe(), rows, right) || damaged
	}
	if want := totalsOf(right); b.totals != want {
		damaged = true
		a.differs("buckets", b.describe(), 0, "signals %d and units %d, should be %d and %d", b.signals, b.units, want.signals, want.units)
	}
	if a.Mend && (damaged || b.malformed) {
		return a.ledger.rewrite(ctx, b.Bucket, a.Head.Version, right)
	}
	return nil
}

func (a Audit) compare(place, subject string, got, want *cells.Tally) (differ bool) {
	for p, c := range got.All() {
		if right := want.Of(p); c != right {
			differ = true
			a.differs(place, subject, p, "%s", DescribeCounts(c, right))
		}
	}
	for p, right := range want.All() {
		if c := got.Of(p); c == (ranking.Counts{}) {
			differ = true
			a.differs(place, subject, p, "%s", DescribeCounts(c, right))
		}
	}
	return differ
}

// DescribeCounts names the counts that differ.
func DescribeCounts(got, want ranking.Counts) string {
	fields := func(c ranking.Counts) []any {
		return []any{c.Views, c.Likes, c.Orders, c.Logs, c.Units, c.Revenue.Decimal(4)}
	}
	return describeFields([]string{"views", "likes", "orders", "logs", "units", "revenue"}, fields(got), fields(want))
}

func describeFields[T comparable](names []string, got, want []T) (text string) {
	for i, name := range names {
		if got[i] == want[i] {
			continue
		}
		if text != "" {
			text += "; "
		}
		text += fmt.Sprintf("%s %v, should be %v", name, got[i], want[i])
	}
	return text
}

func addViews(to, from *cells.Tally, sign int64) {
	for p, c := range from.All() {
		to.Add(p, ranking.Counts{Views: sign * c.Views})
	}
}
