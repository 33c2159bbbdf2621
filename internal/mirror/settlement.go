package mirror

import (
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// settlement is what a shelf works out from its closed days alone: its half-life, and how much it borrows.
type settlement struct {
	choice, lendersChoice int
	share                 float64
}

func (d *Decay) settle(g Group, weights ranking.Weights) settlement {
	weight := float64(slices.Max(slices.Collect(maps.Values(weights)))) / float64(ranking.One) * valuesPerPoint
	s := settlement{choice: d.choose(g, weight)}
	if d.lender != nil {
		s.lendersChoice = d.lender.choose(g, weight)
		d.take(s.choice)
		d.lender.take(s.lendersChoice)
		// A shelf that is quiet in the whole shop too has less to lend.
		if tenth := d.lender.tenth(g, ranking.AutoWeights*weight*d.lender.growth); tenth > 0 {
			s.share = float64(d.list.Borrow) * weight * d.growth / tenth
		}
	}
	return s
}

// choose returns the first half-life at which enough of a group's products are worth enough by their closed days, shown or not.
func (d *Decay) choose(g Group, weight float64) int {
	choices, c, apart := d.list.HalfLife.Choices(), d.today.catalog, d.today.formula.Apart
	enough := ranking.AutoWeights * weight * (1 - 1e-9)
	least, reached, best := make([]float64, len(choices)), make([]int, len(choices)), len(choices)-1
	for i, h := range choices {
		least[i] = enough * h.Growth(d.day, d.day)
	}
	for p := range c.productsOf(g, apart) {
		// A shorter half-life never gives a higher value, so they are tried from the longest that can still win.
		for i := best - 1; i >= 0 && d.closed(p, i) >= least[i] && d.qualified(p); i-- {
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

// tenth returns the tenth-highest closed value in a group, shown or not, or least if that is higher.
func (d *Decay) tenth(g Group, least float64) float64 {
	best := slices.Repeat([]float64{least}, ranking.AutoProducts)
	for p := range d.today.catalog.productsOf(g, d.today.formula.Apart) {
		if value := d.closed(p, d.choice); value > best[0] && d.qualified(p) {
			best[0] = value
			slices.Sort(best)
		}
	}
	return best[0]
}

// qualified reports whether p meets the list's conditions by its closed days.
func (d *Decay) qualified(p cells.Product) bool {
	return d.closedOrders(p) >= d.list.MinOrders && d.isLaunched(p)
}

// heldSettlement is that of a shelf, for as long as its products and their closed days stay the same.
type heldSettlement struct {
	settlement
	mark    mark
	checked ledger.Version // the closed days are known to agree with it up to here
}

func (r recipe) needsSettlement() bool {
	return r.list.HalfLife == ranking.AutoHalfLife || len(r.lending) > 0
}

func (s *State) settlementRules(c *Catalog) rules {
	return rules{definitions: s.DefinitionsVersion, regroupings: c.regroupings}
}

// isSettled reports whether settle has nothing to work out.
func (s *State) isSettled(shelf Shelf, r recipe) (settled bool) {
	if !r.needsSettlement() {
		return true
	}
	last, found := s.settlements.Peek(shelf, 0)
	s.Catalog(func(c *Catalog) { settled = found && last.mark.rules == s.settlementRules(c) })
	return settled && last.checked >= s.closedDaysChanged(r)
}

// settle returns the shelf's settlement. closed is a Ranker that follows only the closed days.
func (s *State) settle(shelf Shelf, r recipe, d *Decay, closed *Ranker) settlement {
	if !r.needsSettlement() {
		return settlement{}
	}
	last, holds := s.settlements.Peek(shelf, 0)
	if holds {
		changed, known := closed.changedSince(last.mark, changesKept)
		holds = known && !slices.ContainsFunc(changed, closed.inGroup(shelf.Group, shelf.Apart))
	}
	if !holds {
		last.settlement = d.settle(shelf.Group, d.list.WeightsIn(s.Weights))
	}
	s.settlements.Put(shelf, 0, heldSettlement{last.settlement, closed.mark(), s.Version})
	return last.settlement
}
