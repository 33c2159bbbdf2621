package boards

import (
	"encoding/json"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Breakdown is the counts behind a value, and the points that each gave.
type Breakdown struct {
	Views       int64            `json:"views"`
	Likes       int64            `json:"likes"`
	Orders      int64            `json:"orders"`
	Units       int64            `json:"units"`
	Revenue     json.Number      `json:"revenue"`
	Signals     map[string]int64 `json:"signals"` // every signal's count, by its name
	CarriedOver json.Number      `json:"carriedOver"`
	Points      Points           `json:"points"`
	// OrdersInYear are those of all the days of a list. There the counts above are of its last day, and the days before are carried over.
	OrdersInYear *int `json:"ordersInYear,omitempty"`
	// EarlierPoints are those of the 24 hours before, on the trending board.
	EarlierPoints json.Number `json:"earlierPoints,omitempty"`
}

// Points are the parts of a score. Signals, Amount and CarriedOver add up to it; the first three repeat some of Signals.
type Points struct {
	Views       json.Number            `json:"views"`
	Likes       json.Number            `json:"likes"`
	Orders      json.Number            `json:"orders"`
	Signals     map[string]json.Number `json:"signals"`
	Amount      json.Number            `json:"amount"`
	CarriedOver json.Number            `json:"carriedOver"`
}

// Explanation is what lies behind one value.
type Explanation struct {
	Counts []ranking.Counts // for each term
	// Of a list: the points of its closed days, and the orders of all its days.
	earlier float64
	orders  int
}

func (r reader) explain(p cells.Product) Explanation {
	if r.decay == nil {
		return Explanation{Counts: r.Counts(p)}
	}
	return Explanation{r.Counts(p), r.decay.Earlier(p), r.decay.Orders(p)}
}

// breakdown spells an explanation. The board's query must have been Explained.
func (b *Board) breakdown(signals ranking.Signals, e Explanation) *Breakdown {
	f, counts := b.Formula, e.Counts
	core, carried := f.OwnCounts(ranking.CoreSignals, counts), show(f.PartValue(ranking.CarriedOver, counts))
	signalCounts, points := map[string]int64{}, map[string]json.Number{}
	for _, s := range signals {
		own := f.OwnCounts(s.Number, counts)
		signalCounts[s.Name], points[s.Name] = own.Of(s.Counter), show(s.Worth(b.Weights, ranking.One).Value(own))
	}
	breakdown := &Breakdown{
		Views: core.Views, Likes: core.Likes, Orders: core.Orders, Units: core.Units, Revenue: json.Number(core.Revenue.Decimal(4)),
		Signals: signalCounts, CarriedOver: carried,
		Points: Points{
			Views: points["view"], Likes: points["like"], Orders: points["order"], Signals: points,
			Amount: show(b.Weights.AmountWorth(ranking.One).Value(core)), CarriedOver: carried,
		},
	}
	if b.HalfLife != 0 {
		breakdown.OrdersInYear, breakdown.CarriedOver, breakdown.Points.CarriedOver = &e.orders, showPoints(e.earlier), showPoints(e.earlier)
	}
	if f.IsGrowth() {
		breakdown.EarlierPoints = show(f.PartValue(ranking.Baseline, counts))
	}
	return breakdown
}
