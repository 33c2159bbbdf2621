package ranking

import "time"

// Edition names one published board: a week or a month, by its last day.
type Edition struct {
	Period Period `json:"period"`
	Last   Day    `json:"lastDay"`
}

// Edition returns the period's board for date.
func (p Period) Edition(date Day) Edition { return Edition{p, p.Span(date).Last} }

// EditionsWith returns the period's boards that count a day.
func (p Period) EditionsWith(day Day) []Edition {
	editions := []Edition{p.Edition(day)}
	for later := 1; later < p.Rule().Length; later++ {
		editions = append(editions, p.Edition(day+Day(later)))
	}
	return editions
}

// Span returns the days that e covers.
func (e Edition) Span() Span { return e.Period.Span(e.Last) }

// Timeframe returns the time that e covers.
func (e Edition) Timeframe() Timeframe { return e.Period.On(e.Last) }

// Due returns the time of e's first nightly build. A month is built from its second day on.
func (e Edition) Due(c Calendar) time.Time {
	if e.Period == Monthly {
		return c.At(e.Span().First+1, e.Period.Rule().NightlyAt)
	}
	return c.At(e.Last+1, e.Period.Rule().NightlyAt)
}

func (e Edition) String() string {
	if e.Period == Monthly {
		return "month " + e.Last.Time().Format("2006-01")
	}
	return "week ending " + e.Last.String()
}
