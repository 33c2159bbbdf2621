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
	cancels []Source
	refunds []refund
}

// line is one product of an order, as one message or all the rows of one file gave it.
type line struct {
	source   Source
	rows     bool
	product  cells.Product
	at       int64
	quantity int64
	amount   ranking.Int128
}

// isSale is false for a return.
func (l line) isSale() bool { return l.quantity >= 1 }

// repeats reports whether two lines of one product tell of the same sale or the same return.
func (l line) repeats(other line) bool {
	return l.isSale() == other.isSale() && (l.isSale() || l.at == other.at)
}

// compare puts first the line that counts: the earlier, then the larger quantity, then the larger amount.
func (l line) compare(other line) int {
	return cmp.Or(cmp.Compare(l.at, other.at), cmp.Compare(other.quantity, l.quantity), other.amount.Compare(l.amount))
}

// Count is what a fact adds to one product's counts.
type Count struct {
	At      int64 // Unix nanoseconds
	Product cells.Product
	Counts  ranking.Counts
}

// Counts yields everything that the order adds to the ledger.
func (o *Order) Counts() iter.Seq[Count] {
	return func(yield func(Count) bool) {
		refunded, whole := o.refunded()
		if whole || len(o.cancels) > 0 {
			return
		}
		for l := range o.distinctLines() {
			counts := ranking.Counts{Units: l.quantity, Revenue: l.amount}
			if l.isSale() {
				units, amount := refunded[l.product].takeFrom(l)
				if units <= 0 {
					continue
				}
				counts = ranking.Counts{Orders: 1, Logs: ranking.AmountLog(amount), Units: units, Revenue: amount}
			}
			if !yield(Count{l.at, l.product, counts}) {
				return
			}
		}
	}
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

// Forget drops the facts of one source.
func (o *Order) Forget(source Source) {
	o.lines = slices.DeleteFunc(o.lines, func(l line) bool { return l.source == source })
	o.cancels = slices.DeleteFunc(o.cancels, func(s Source) bool { return s == source })
	o.refunds = slices.DeleteFunc(o.refunds, func(r refund) bool { return r.source == source })
}
