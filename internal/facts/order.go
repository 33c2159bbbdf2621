package facts

import (
	"cmp"
	"iter"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// Order is everything known of one order id.
type Order struct {
	lines   []line // sorted by product
	cancels []cancel
	refunds []refund
	// segments holds the earliest that each source has named. The first is the order's.
	segments []namedSegment
	// rates are those at which the order was last counted, so that exactly that can be withdrawn.
	rates []AppliedRate
}

// cancel is the latest cancel that a source knows of.
type cancel struct {
	source Source
	at     int64
}

// unknownTime is that of a cancel in format 1, which stored none.
const unknownTime = 0

type namedSegment struct {
	source      Source
	at          int64
	combination ranking.Combination
}

// line is one product of an order, as one message or all the rows of one file gave it.
type line struct {
	source   Source
	rows     bool
	product  cells.Product
	at       int64
	quantity int64
	amount   ranking.Int128
	currency string // empty for the shop's
}

// isSale is false for a return.
func (l line) isSale() bool { return l.quantity >= 1 }

// repeats reports whether two lines of one product tell of the same sale or the same return.
func (l line) repeats(other line) bool {
	return l.isSale() == other.isSale() && (l.isSale() || l.at == other.at)
}

// compare puts first the line that counts: the earlier, then the larger quantity, then the larger amount.
func (l line) compare(other line) int {
	return cmp.Or(cmp.Compare(l.at, other.at), cmp.Compare(other.quantity, l.quantity), other.amount.Compare(l.amount), cmp.Compare(l.currency, other.currency))
}

// Counts yields everything that the order adds to the ledger.
func (o *Order) Counts() iter.Seq[Count] {
	return func(yield func(Count) bool) {
		refunded, whole := o.refunded()
		if whole || len(o.cancels) > 0 {
			return
		}
		var where ranking.Combination
		if len(o.segments) > 0 {
			where = o.segments[0].combination
		}
		for l := range o.distinctLines() {
			var counts ranking.Counts
			if !l.isSale() {
				counts.Units, counts.Revenue = o.net(l, nil)
			} else if units, amount := o.net(l, refunded[l.product]); units > 0 {
				counts = ranking.Counts{Orders: 1, Logs: ranking.AmountLog(amount), Units: units, Revenue: amount}
			} else {
				continue
			}
			if !yield(Count{l.at, where, l.product, counts}) {
				return
			}
		}
	}
}

// net returns what is left of a line after some refunds, in the shop's currency, rounded once.
func (o *Order) net(l line, refunds []currencyRefunds) (units int64, amount ranking.Int128) {
	units = l.quantity
	rate := int64(o.rate(l.currency, l.at))
	var unpriced int64
	for _, r := range refunds {
		units, unpriced = units-r.quantity, unpriced+r.unpriced
		amount = amount.Add(r.amount.Mul(int64(o.rate(cmp.Or(r.currency, l.currency), l.at))))
	}
	if len(refunds) == 0 || units <= 0 || !l.amount.Positive() {
		return units, l.amount.Mul(rate).Div(int64(ranking.Parity))
	}
	share := l.amount.Mul(unpriced).Div(l.quantity)
	if left := l.amount.Add(share.Neg()).Mul(rate).Add(amount.Neg()); left.Positive() {
		return units, left.Div(int64(ranking.Parity))
	}
	return units, ranking.Int128{}
}

// distinctLines yields one line for each sale and each return, whichever sources repeated it.
func (o *Order) distinctLines() iter.Seq[line] {
	return func(yield func(line) bool) {
		for start, end := 0, 0; start < len(o.lines); start = end {
			for end < len(o.lines) && o.lines[end].product == o.lines[start].product {
				end++
			}
			group := o.lines[start:end]
			if len(group) > 1 {
				group = slices.Clone(group)
				slices.SortFunc(group, func(a, b line) int {
					return cmp.Or(cmp.Compare(varint.Flag(a.isSale()), varint.Flag(b.isSale())), a.compare(b))
				})
				group = slices.CompactFunc(group, line.repeats)
			}
			for _, l := range group {
				if !yield(l) {
					return
				}
			}
		}
	}
}

// Forget drops the facts of one source. Call SetRates after it.
func (o *Order) Forget(source Source) {
	o.lines = slices.DeleteFunc(o.lines, func(l line) bool { return l.source == source })
	o.cancels = slices.DeleteFunc(o.cancels, func(c cancel) bool { return c.source == source })
	o.segments = slices.DeleteFunc(o.segments, func(s namedSegment) bool { return s.source == source })
	o.refunds = slices.DeleteFunc(o.refunds, func(r refund) bool { return r.source == source })
}
