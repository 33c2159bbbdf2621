package boards

import (
	"context"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Include says which products a board leaves out.
type Include string

// What a board can include.
const (
	Listed    Include = ""          // what a shopper may be shown
	Unblocked Include = "unblocked" // hidden and out-of-stock products too, as a sales report needs
	All       Include = "all"       // and blocked ones
)

// Query names one board.
type Query struct {
	ranking.Timeframe
	By      ranking.Measure
	Segment ranking.Filter
	Group   mirror.Group
	Include Include
	// Apart ranks each id by itself, and not under its parent.
	Apart bool
	// Weights are changes to the shop's, as in "view=0.2", to see what they would do.
	Weights string
	List    ListQuery
	// Explained asks for the counts behind each value.
	Explained bool
}

// Current returns the whole shop's board by score that a period means when no date is given:
// the newest that is published, or the one of this day or hour, or else the one that ended yesterday.
func Current(state *mirror.State, calendar ranking.Calendar, period ranking.Period, now time.Time) Query {
	when := period.At(calendar, now)
	if newest, found := state.Newest(period); found {
		when = newest.Edition.Timeframe()
	} else if rule := period.Rule(); rule.Grain == ranking.Days && !rule.Live {
		when = period.On(calendar.Day(now) - 1)
	}
	return Query{Timeframe: when, By: ranking.ByScore}
}

// before returns the same board one period earlier, or the same list as it stood when its day began.
func (q Query) before(calendar ranking.Calendar) Query {
	if q.Explained = false; q.isList() {
		q.List.atStart, q.List.Fill = true, false
	} else {
		q.Timeframe = q.Before(calendar)
	}
	return q
}

// overall reports whether q is the whole shop's plain board by score, the only kind that is projected or published.
func (q Query) overall() bool {
	return q.By == ranking.ByScore && q.Segment == "" && q.Group == mirror.Group{} && q.Weights == "" && !q.Apart && !q.isList()
}

func (q Query) edition() (_ ranking.Edition, publishable bool) {
	return ranking.Edition{Period: q.Period, Last: q.Span.Last}, q.overall() && q.Period.Rule().Published()
}

func (q Query) weights(state *mirror.State) ranking.Weights {
	if list, found := state.Lists.Named(q.List.Name); found {
		return list.WeightsIn(state.Weights)
	}
	if q.Weights == "" {
		return state.Weights
	}
	changed, _ := state.Weights.With(q.Weights) // Request.Query has checked them
	return changed
}

// formula has the terms that are worth nothing only if their counts are to be shown.
func (q Query) formula(state *mirror.State) ranking.Formula {
	when, segment := q.Timeframe, q.Segment
	if q.isList() {
		when.Period, segment = ranking.Custom, q.shelf().Segment
	}
	f := ranking.NewFormula(when, q.By, segment, state.Signals, q.weights(state))
	if q.Apart {
		f = f.VariantsApart()
	}
	if q.Explained {
		return f
	}
	return f.Weighted()
}

// stamp returns the version of the last change that can show on q's board.
func (q Query) stamp(state *mirror.State) ledger.Version {
	if q.isList() {
		return state.ListStamp(q.shelf())
	}
	return state.Stamp(q.formula(state))
}

// isHeld reports whether what q's board is made from is in memory.
func (q Query) isHeld(state *mirror.State, board *Board) bool {
	if q.isList() {
		return state.HoldsList(q.shelf())
	}
	return state.Holds(board.Formula)
}

// reader is a Ranker of a board or a list.
type reader struct {
	*mirror.Ranker
	decay *mirror.Decay // of a list
}

// read lends read a reader of a board of q. That of a list gets its half-life.
func (q Query) read(ctx context.Context, state *mirror.State, board *Board, read func(reader)) error {
	lend := func(r *mirror.Ranker, decay *mirror.Decay) {
		if r.Lists = q.lists(state, r.Catalog); decay != nil && board.HalfLife == 0 {
			board.HalfLife = decay.HalfLife
		}
		read(reader{r, decay})
	}
	if q.isList() {
		return state.ReadList(ctx, q.shelf(), q.List.atStart, lend)
	}
	return state.Read(ctx, board.Formula, func(r *mirror.Ranker) { lend(r, nil) })
}

// lists returns the test of which products may be on q's board.
func (q Query) lists(state *mirror.State, c *mirror.Catalog) func(cells.Product) bool {
	where := state.Visibility(c, q.Segment)
	if q.Include == Listed {
		return where.Lists(q.Apart)
	}
	return func(p cells.Product) bool { return c.ID(p) != "" && (q.Include == All || !where.Blocked(p)) }
}
