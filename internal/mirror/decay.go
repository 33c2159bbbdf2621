package mirror

import (
	"cmp"
	"math"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/fold"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Decay values the products of a list: their folded closed days, and the counts of the list's own day.
type Decay struct {
	HalfLife ranking.HalfLife

	list               ranking.List
	day                ranking.Day
	today              *termScale
	decaying, launches []*fold.Fold
	choice             int     // the place of HalfLife among the list's choices
	growth             float64 // of the day

	lender *Decay  // of the whole shop, if the list borrows
	share  float64 // what one of the lender's closed values counts for here
}

// apply makes r rank by d.
func (d *Decay) apply(r *Ranker, s settlement) {
	if d.take(s.choice); d.lender != nil {
		d.lender.take(s.lendersChoice)
	}
	d.share, r.scale, r.rules.settlement = s.share, d, s
}

func (d *Decay) take(choice int) {
	d.choice, d.HalfLife = choice, d.list.HalfLife.Choices()[choice]
	d.growth = d.HalfLife.Growth(d.day, d.day)
}

// borrowed returns what the whole shop's closed days add to p's value.
func (d *Decay) borrowed(p cells.Product) float64 {
	if d.lender == nil {
		return 0
	}
	return d.share * d.lender.closed(p, d.lender.choice)
}

// hasOrdersEnough lets a list that borrows count the whole shop's orders too.
func (d *Decay) hasOrdersEnough(p cells.Product) bool {
	return d.list.MinOrders == 0 || d.Orders(p) >= d.list.MinOrders || d.lender != nil && d.lender.closedOrders(p) >= d.list.MinOrders
}

const valuesPerPoint = 1e8

func (d *Decay) closed(p cells.Product, choice int) (sum float64) {
	for member := range d.today.catalog.Counted(p, d.today.formula.Apart) {
		for _, f := range d.decaying {
			sum += f.Value(member, choice)
		}
	}
	return sum
}

func (d *Decay) closedOrders(p cells.Product) (orders int) {
	for member := range d.today.catalog.Counted(p, d.today.formula.Apart) {
		for _, f := range d.decaying {
			orders += f.Orders(member)
		}
	}
	return orders
}

// Orders returns p's orders in all the list's days.
func (d *Decay) Orders(p cells.Product) int {
	return d.closedOrders(p) + int(d.today.formula.OwnCounts(ranking.CoreSignals, d.today.gather(p)).Orders)
}

// Earlier returns the points that p has from the closed days, with those that are borrowed.
func (d *Decay) Earlier(p cells.Product) float64 {
	return (d.closed(p, d.choice) + d.borrowed(p)) / d.growth / valuesPerPoint
}

// isLaunched reports whether p meets the list's condition on its launch. A product without a date of its own has its family's.
func (d *Decay) isLaunched(p cells.Product) bool {
	if d.list.LaunchedWithin == 0 {
		return true
	}
	c := d.today.catalog
	launched, hasOldCounts := cmp.Or(c.traits(p).launched, c.traits(c.RankedAs(p)).launched), false
	isOwn := launched != 0
	for member := range c.Counted(p, d.today.formula.Apart) {
		if other := c.traits(member).launched; !isOwn && other != 0 {
			launched = min(cmp.Or(launched, other), other)
		}
		hasOldCounts = hasOldCounts || slices.ContainsFunc(d.launches, func(f *fold.Fold) bool { return f.Has(member) })
	}
	if launched == 0 {
		return !hasOldCounts
	}
	return launched <= d.day && launched > d.day-ranking.Day(d.list.LaunchedWithin)
}

// value keeps the bits of a floating-point number, which rise with it. It drops the last 20 of
// them, so that equal sums tie in whatever order a replica has added them up.
func (d *Decay) value(p cells.Product) ranking.Value {
	const dropped = 1 << 20
	sum := d.closed(p, d.choice) + d.borrowed(p) + d.growth*d.today.formula.Points(d.today.gather(p))*valuesPerPoint
	if sum <= 0 || !d.hasOrdersEnough(p) || !d.isLaunched(p) {
		return ranking.Value{}
	}
	return ranking.Wide(int64((math.Float64bits(sum) + dropped/2) &^ (dropped - 1)))
}

// Points returns the points that the value of an entry of a list stands for.
func Points(v ranking.Value, h ranking.HalfLife, day ranking.Day) float64 {
	return math.Float64frombits(v.Lo) / h.Growth(day, day) / valuesPerPoint
}

func (d *Decay) estimateOf(p cells.Product) float64 {
	estimate := d.growth * d.today.estimateOf(p)
	for _, f := range d.decaying {
		estimate += f.Value(p, d.choice)
	}
	if d.lender != nil {
		for _, f := range d.lender.decaying {
			estimate += d.share * f.Value(p, d.lender.choice)
		}
	}
	return estimate
}

func (d *Decay) estimatePage(to *[cells.PageSize]float64, first cells.Product) {
	d.today.estimatePage(to, first)
	for i := range to {
		to[i] *= d.growth
	}
	for _, f := range d.decaying {
		f.AddValues(to, first, d.choice, 1)
	}
	if d.lender != nil {
		for _, f := range d.lender.decaying {
			f.AddValues(to, first, d.lender.choice, d.share)
		}
	}
}

func (*Decay) leastFor(v ranking.Value) float64 { return math.Float64frombits(v.Lo) }
