package facts

import (
	"cmp"
	"iter"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Counts yields everything that the order adds to the ledger.
func (o *Order) Counts() iter.Seq[Count] {
	return func(yield func(Count) bool) {
		if o.isCancelled() {
			return
		}
		lines := o.currentLines()
		taken, refundedWhole := o.takenBack(lines)
		if refundedWhole {
			return
		}
		series := ranking.SeriesOf(ranking.CoreSignals, o.combination())
		families := map[cells.Product][]Count{} // the sales of each family that has several products here
		for _, l := range lines {
			count := Count{At: l.at, Series: series, Product: l.product}
			if l.isSale() {
				count.Counts = o.sale(l, taken[l.product])
				if count.Counts.Units <= 0 {
					continue
				}
				if top, found := o.familyOf(l.product); found {
					families[top] = append(families[top], count)
				}
			} else {
				count.Counts.Units, count.Counts.Revenue = o.net(l, nil)
			}
			if !yield(count) {
				return
			}
		}
		for _, sales := range families {
			if !yieldFamilyCorrections(sales, yield) {
				return
			}
		}
	}
}

// combination returns the segment in which the order counts.
func (o *Order) combination() ranking.Combination {
	if len(o.segments) == 0 {
		return ranking.WholeShop
	}
	return o.segments[0].combination
}

// sale returns what is left of a sale. Of what was refunded and what was cancelled, the larger is withdrawn.
func (o *Order) sale(l line, taken takenBack) ranking.Counts {
	units, amount := o.net(l, taken.refunded)
	if len(taken.cancelled) > 0 {
		uncancelledUnits, uncancelledAmount := o.net(l, taken.cancelled)
		units = min(units, uncancelledUnits)
		if uncancelledAmount.Compare(amount) < 0 {
			amount = uncancelledAmount
		}
	}
	return ranking.Counts{Orders: 1, Logs: ranking.AmountLog(amount), Units: units, Revenue: amount}
}

// net returns what is left of a line after some refunds, in the shop's currency, rounded once.
func (o *Order) net(l line, refunds []currencyRefunds) (units int64, amount ranking.Int128) {
	if len(refunds) == 0 && l.currency == "" {
		return l.quantity, l.amount
	}
	units = l.quantity
	rate := int64(o.rate(l.currency, l.at))
	var (
		unpriced int64
		refunded ranking.Int128 // times its rate
	)
	for _, r := range refunds {
		units, unpriced = units-r.quantity, unpriced+r.unpriced
		refunded = refunded.Add(r.amount.Mul(int64(o.rate(cmp.Or(r.currency, l.currency), l.at))))
	}
	if len(refunds) == 0 || units <= 0 || !l.amount.Positive() {
		return units, l.amount.Mul(rate).Div(int64(ranking.Parity))
	}
	share := l.amount.Mul(unpriced).Div(l.quantity)
	if left := l.amount.Add(share.Neg()).Mul(rate).Add(refunded.Neg()); left.Positive() {
		return units, left.Div(int64(ranking.Parity))
	}
	return units, ranking.Int128{}
}

// yieldFamilyCorrections makes the sales of one family add up to one order, at the time of the first sale,
// with the logarithm of their total.
func yieldFamilyCorrections(sales []Count, yield func(Count) bool) bool {
	first := slices.MinFunc(sales, func(a, b Count) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Product, b.Product)) })
	var total ranking.Int128
	for _, sale := range sales {
		total = total.Add(sale.Counts.Revenue)
	}
	for _, sale := range sales {
		correction := ranking.Counts{Orders: -1, Logs: -sale.Counts.Logs}
		if sale == first {
			correction = ranking.Counts{Logs: ranking.AmountLog(total) - sale.Counts.Logs}
		}
		if correction != (ranking.Counts{}) && !yield(Count{sale.At, ranking.SeriesOf(ranking.FamilyCorrection, sale.Series.Combination()), sale.Product, correction}) {
			return false
		}
	}
	return true
}
