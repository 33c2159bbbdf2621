package ledger

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// SlidingDays is a span of days that moves forward through the counts of some series. It is for one goroutine.
type SlidingDays struct {
	held              ranking.Span
	entering, leaving dayReader
}

// SlidingDays returns an empty span of the counts as they stood at a recent version.
func (l *Ledger) SlidingDays(series []ranking.Series, at Version) *SlidingDays {
	reader := dayReader{ledger: l, series: series, at: at, last: -1}
	return &SlidingDays{ranking.Span{First: 0, Last: -1}, reader, reader}
}

// MoveTo visits the counts that enter the span, and negated those that leave it. Neither end may move back.
func (s *SlidingDays) MoveTo(ctx context.Context, days ranking.Span, visit DayVisitor) error {
	held := s.held
	s.held = days
	takeBack := func(day ranking.Day, p cells.Product, c ranking.Counts) { visit(day, p, c.Neg()) }
	if err := s.leaving.read(ctx, ranking.Span{First: held.First, Last: min(held.Last, days.First-1)}, takeBack); err != nil {
		return err
	}
	return s.entering.read(ctx, ranking.Span{First: max(days.First, held.Last+1), Last: days.Last}, visit)
}

// A query for every day would take most of the time in a small shop, so a reader fetches ahead, within these bounds.
const (
	daysAhead  = 32
	cellsAhead = 1 << 14
)

// dayReader is eachDay for spans that come in order and do not overlap.
type dayReader struct {
	ledger *Ledger
	series []ranking.Series
	at     Version

	ahead []dayCell
	last  ranking.Day // ahead is whole up to this day
	reach ranking.Day // how many days to fetch ahead next
}

type dayCell struct {
	day     ranking.Day
	product cells.Product
	counts  ranking.Counts
}

func (r *dayReader) read(ctx context.Context, days ranking.Span, visit DayVisitor) error {
	for ; len(r.ahead) > 0 && r.ahead[0].day <= min(days.Last, r.last); r.ahead = r.ahead[1:] {
		if cell := &r.ahead[0]; cell.day >= days.First {
			visit(cell.day, cell.product, cell.counts)
		}
	}
	days.First = max(days.First, r.last+1)
	if days.First > days.Last || len(r.series) == 0 {
		return nil
	}
	r.ahead, r.last = nil, days.Last+r.reach
	r.reach = min(2*r.reach+1, daysAhead)
	return eachDay(ctx, r.ledger.pool, r.series, ranking.Span{First: days.First, Last: r.last}, cells.AllShards, r.at, func(day ranking.Day, p cells.Product, c ranking.Counts) {
		switch {
		case day <= days.Last:
			visit(day, p, c)
		case len(r.ahead) < cellsAhead:
			r.ahead = append(r.ahead, dayCell{day, p, c})
		case day <= r.last: // no room for all of this day, so it is fetched again, with a shorter reach
			r.last, r.reach = day-1, day-1-days.Last
		}
	})
}
