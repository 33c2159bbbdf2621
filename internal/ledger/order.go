package ledger

import (
	"cmp"
	"iter"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// orderEvent is an order, a cancel or a refund, waiting in a batch.
type orderEvent struct {
	kind  event.Type
	id    string
	at    int64
	row   bool
	items []event.Item
}

// order is everything known of one order id. What it contributes depends only on
// the set of its facts, so events can arrive in any order.
type order struct {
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

func (l line) isSale() bool { return l.quantity >= 1 }

// repeats reports whether two lines of one product tell of the same sale or the same return.
func (l line) repeats(other line) bool {
	return l.isSale() == other.isSale() && (l.isSale() || l.at == other.at)
}

// compare puts first the line that stands: the earlier, then the larger quantity, then the larger amount.
func (l line) compare(other line) int {
	return cmp.Or(cmp.Compare(l.at, other.at), cmp.Compare(other.quantity, l.quantity), other.amount.Compare(l.amount))
}

// hear adds a source's events to the order.
func (o *order) hear(source Source, events []orderEvent, numbers map[string]cells.Product, result *Result) {
	type heardLine struct {
		line
		event int
	}
	var heard []heardLine
	news := make([]bool, len(events))
	for i, e := range events {
		switch e.kind {
		case event.Cancelled:
			news[i] = len(o.cancels) == 0
			if !slices.Contains(o.cancels, source) {
				o.cancels = append(o.cancels, source)
			}
		case event.Refunded:
			news[i] = o.hearRefund(newRefund(source, e, numbers))
		default:
			for _, item := range e.items {
				heard = append(heard, heardLine{line{source, e.row, numbers[item.ProductID], e.at, item.Quantity, item.Amount.Wide()}, i})
			}
		}
	}

	// Merging two sorted lists keeps an order of 10,000 lines cheap.
	slices.SortStableFunc(heard, func(a, b heardLine) int { return cmp.Compare(a.product, b.product) })
	old, merged, start := o.lines, make([]line, 0, len(o.lines)+len(heard)), 0
	for i, h := range heard {
		if i == 0 || h.product != heard[i-1].product {
			for len(old) > 0 && old[0].product < h.product {
				merged, old = append(merged, old[0]), old[1:]
			}
			start = len(merged)
			for len(old) > 0 && old[0].product == h.product {
				merged, old = append(merged, old[0]), old[1:]
			}
		}
		group, isNews := hearLine(merged[start:], h.line, result)
		merged, news[h.event] = append(merged[:start], group...), news[h.event] || isNews
	}
	o.lines = slices.Concat(merged, old)

	for _, isNews := range news {
		if !isNews {
			result.Duplicates++
		}
	}
}

// hearLine adds heard to the lines of its product, and reports whether it was more than a repeat.
func hearLine(group []line, heard line, result *Result) (_ []line, isNews bool) {
	own := slices.IndexFunc(group, func(l line) bool {
		return l.source == heard.source && l.rows == heard.rows && (l.rows || l.repeats(heard))
	})
	if own >= 0 && heard.rows {
		sum := &group[own]
		sum.at, sum.quantity, sum.amount = min(sum.at, heard.at), sum.quantity+heard.quantity, sum.amount.Add(heard.amount)
		return group, !slices.ContainsFunc(group, func(l line) bool { return l != *sum && l.repeats(*sum) })
	}

	earlier := slices.IndexFunc(group, heard.repeats)
	if earlier >= 0 && !heard.rows && group[earlier].compare(heard) != 0 {
		result.Conflicts++
	}
	if own < 0 {
		group = append(group, heard)
	} else if heard.compare(group[own]) < 0 {
		group[own] = heard
	}
	return group, earlier < 0
}

// contribute calls count with everything that the order adds to the ledger.
func (o *order) contribute(count func(at int64, product cells.Product, counts ranking.Counts)) {
	refunded, whole := o.refunded()
	if whole || len(o.cancels) > 0 {
		return
	}
	for l := range o.standing() {
		if !l.isSale() {
			count(l.at, l.product, ranking.Counts{Units: l.quantity, Revenue: l.amount})
		} else if units, amount := refunded[l.product].from(l); units > 0 {
			count(l.at, l.product, ranking.Counts{Orders: 1, Logs: ranking.AmountLog(amount), Units: units, Revenue: amount})
		}
	}
}

// standing yields one line for each sale and each return.
func (o *order) standing() iter.Seq[line] {
	return func(yield func(line) bool) {
		for start, end := 0, 0; start < len(o.lines); start = end {
			for end < len(o.lines) && o.lines[end].product == o.lines[start].product {
				end++
			}
			group := o.lines[start:end]
			if len(group) > 1 {
				group = slices.Clone(group)
				slices.SortFunc(group, func(a, b line) int {
					return cmp.Or(cmp.Compare(flag(a.isSale()), flag(b.isSale())), a.compare(b))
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

// forget drops everything that source said.
func (o *order) forget(source Source) {
	o.lines = slices.DeleteFunc(o.lines, func(l line) bool { return l.source == source })
	o.cancels = slices.DeleteFunc(o.cancels, func(s Source) bool { return s == source })
	o.refunds = slices.DeleteFunc(o.refunds, func(r refund) bool { return r.source == source })
}

func flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}
