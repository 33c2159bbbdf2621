package boards

import (
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Query names one board.
type Query struct {
	Period ranking.Period
	Span   ranking.Span // for periods of days
	Hour   ranking.Hour // of an hourly board, or the last of a trending one
	By     ranking.Measure
	Group  mirror.Group
	// IncludeAll lists hidden, blocked and out-of-stock products too.
	IncludeAll bool
	// Weights replace the shop's when WhatIf is set.
	Weights ranking.Weights
	WhatIf  bool
	// Explained asks for the counts behind each value.
	Explained bool
}

// Current returns the overall board by score that a period means when no date is given.
func Current(state *mirror.State, calendar ranking.Calendar, period ranking.Period, now time.Time) Query {
	q := Query{Period: period, By: ranking.ByScore}
	today := calendar.Day(now)
	switch period {
	case ranking.Hourly, ranking.Trending:
		q.Hour = calendar.Hour(now)
	case ranking.Daily:
		q.Span = period.Span(today)
	default:
		q.Span = period.Span(today - 1)
		if newest, found := state.Newest(period); found {
			q.Span = newest.Edition.Span()
		}
	}
	return q
}

const day = ranking.Hour(24 * 60 * 60)

func (q Query) windows() mirror.Windows {
	switch {
	case q.Period == ranking.Hourly:
		return mirror.Windows{Own: ledger.HourBucket(q.Hour).Window()}
	case q.Period == ranking.Trending:
		hoursEnding := func(last ranking.Hour) ledger.Window {
			return ledger.Window{Grain: ledger.Hours, First: int64(last - day + 15*60), Last: int64(last)}
		}
		return mirror.Windows{Own: hoursEnding(q.Hour), Before: hoursEnding(q.Hour - day)}
	case q.Period == ranking.Daily && q.By == ranking.ByScore:
		return mirror.DailyWindows(q.Span.Last)
	default:
		return mirror.Windows{Own: ledger.DayWindow(q.Span)}
	}
}

// before returns the same board one period earlier.
func (q Query) before(calendar ranking.Calendar) Query {
	q.Explained = false
	switch q.Period {
	case ranking.Hourly:
		q.Hour = calendar.HourBefore(q.Hour)
	case ranking.Trending:
		q.Hour -= day
	default:
		q.Span = q.Period.Before(q.Span)
	}
	return q
}

// overall reports whether q is the plain board by score, the only kind that is projected or published.
func (q Query) overall() bool {
	return q.By == ranking.ByScore && q.Group == mirror.Group{} && !q.WhatIf
}

func (q Query) edition() (ranking.Edition, bool) {
	return ranking.Edition{Period: q.Period, Last: q.Span.Last}, q.overall() && (q.Period == ranking.Weekly || q.Period == ranking.Monthly)
}

func (q Query) weights(state *mirror.State) ranking.Weights {
	if q.WhatIf {
		return q.Weights
	}
	return state.Weights
}

// tune makes r rank as q asks.
func (q Query) tune(r *mirror.Ranker, weights ranking.Weights) {
	r.IncludeAll = q.IncludeAll
	r.Value = func(own, before ranking.Counts) ranking.Value { return q.By.Value(weights, own, before) }
	if q.Period == ranking.Trending {
		r.Value = weights.Trend
	}
}
