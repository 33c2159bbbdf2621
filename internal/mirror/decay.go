package mirror

import (
	"cmp"
	"maps"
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
}

func (d *Decay) take(choice int) {
	d.choice, d.HalfLife = choice, d.list.HalfLife.Choices()[choice]
	d.growth = d.HalfLife.Growth(d.day, d.day)
}

// choose returns the first half-life at which enough of a group's products are worth enough by their closed days, shown or not.
func (d *Decay) choose(g Group, weights ranking.Weights) int {
	choices, c, apart := d.list.HalfLife.Choices(), d.today.catalog, d.today.formula.Apart
	enough := ranking.AutoWeights * float64(slices.Max(slices.Collect(maps.Values(weights)))) / float64(ranking.One) * valuesPerPoint * (1 - 1e-9)
	least, reached, best := make([]float64, len(choices)), make([]int, len(choices)), len(choices)-1
	for i, h := range choices {
		least[i] = enough * h.Growth(d.day, d.day)
	}
	for p := range c.productsOf(g, apart) {
		// A shorter half-life never gives a higher value, so they are tried from the longest that can still win.
		for i := best - 1; i >= 0 && d.closed(p, i) >= least[i] && d.closedOrders(p) >= d.list.MinOrders && d.isLaunched(p); i-- {
			if reached[i]++; reached[i] == ranking.AutoProducts {
				best = i
			}
		}
		if best == 0 {
			break
		}
	}
	return best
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

// Earlier returns the points that p has from the closed days.
func (d *Decay) Earlier(p cells.Product) float64 {
	return d.closed(p, d.choice) / d.growth / valuesPerPoint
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
	sum := d.closed(p, d.choice) + d.growth*d.today.formula.Points(d.today.gather(p))*valuesPerPoint
	if sum <= 0 || d.list.MinOrders > 0 && d.Orders(p) < d.list.MinOrders || !d.isLaunched(p) {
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
	return estimate
}

func (d *Decay) estimatePage(to *[cells.PageSize]float64, first cells.Product) {
	d.today.estimatePage(to, first)
	for i := range to {
		to[i] *= d.growth
	}
	for _, f := range d.decaying {
		f.AddValues(to, first, d.choice)
	}
}

func (*Decay) leastFor(v ranking.Value) float64 { return math.Float64frombits(v.Lo) }
