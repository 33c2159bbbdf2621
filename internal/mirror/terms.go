package mirror

import (
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// termScale values products exactly, by a formula.
type termScale struct {
	catalog *Catalog
	formula ranking.Formula
	tallies []*cells.Tally
	// rough is what each term's counts are worth at most. Growth is never more than the recent points.
	rough  []ranking.Rough
	counts []ranking.Counts
}

func newTermScale(c *Catalog, f ranking.Formula, tallies []*cells.Tally) *termScale {
	s := &termScale{c, f, tallies, make([]ranking.Rough, len(tallies)), make([]ranking.Counts, len(tallies))}
	for i, term := range f.Terms {
		if term.Part != ranking.Baseline {
			s.rough[i] = term.Worth.Rough()
		}
	}
	return s
}

// gather returns the counts that stand to p's name, for each term. They are valid until the next call.
func (s *termScale) gather(p cells.Product) []ranking.Counts {
	clear(s.counts)
	for member := range s.catalog.Counted(p, s.formula.Apart) {
		for i, tally := range s.tallies {
			s.counts[i] = s.counts[i].Add(tally.Of(member))
		}
	}
	return s.counts
}

func (s *termScale) value(p cells.Product) ranking.Value { return s.formula.Value(s.gather(p)) }

func (s *termScale) estimateOf(p cells.Product) (estimate float64) {
	for i, tally := range s.tallies {
		estimate += tally.EstimateOf(p, &s.rough[i])
	}
	return estimate
}

func (s *termScale) estimatePage(to *[cells.PageSize]float64, first cells.Product) {
	for i, tally := range s.tallies {
		tally.Estimate(to, first, &s.rough[i])
	}
}

func (*termScale) leastFor(v ranking.Value) float64 { return v.Float() - 0.5 }
