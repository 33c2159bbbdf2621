package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
)

func (c *change) bookOrders(ctx context.Context, b *Batch, result *Result) error {
	return c.reviseOrders(ctx, slices.Collect(maps.Keys(b.orders)), func(id string, o *order) {
		o.hear(b.source, b.orders[id], c.numbers.byID, result)
	})
}

// reviseOrders withdraws what each order contributed, lets revise change it, and books what it
// contributes now. Whatever did not change cancels out in the delta.
func (c *change) reviseOrders(ctx context.Context, ids []string, revise func(id string, o *order)) error {
	return c.reviseFacts(ctx, orderFacts, ids, func(id string, stored *factReader, revised *factWriter) {
		o := readOrder(stored)
		o.contribute(c.delta.withdraw)
		revise(id, &o)
		o.contribute(c.delta.add)
		o.write(revised)
	})
}

// The kinds of an order's facts, as stored.
const (
	lineFact   = 1
	cancelFact = 2
	refundFact = 3
)

func (o *order) write(w *factWriter) {
	// Products and times are gaps from the line before, which mostly take one byte.
	var last line
	for _, l := range o.lines {
		w.fact(lineFact, l.source)
		w.ints(flag(l.rows), int64(l.product-last.product), l.at-last.at, l.quantity)
		w.wide(l.amount)
		last = l
	}
	for _, source := range o.cancels {
		w.fact(cancelFact, source)
	}
	for _, r := range o.refunds {
		w.fact(refundFact, r.source)
		w.text(r.id)
		w.ints(flag(r.rows), r.at, r.digest, int64(len(r.items)))
		for _, item := range r.items {
			w.ints(int64(item.product), item.quantity, item.unpriced)
			w.wide(item.amount)
		}
	}
}

func readOrder(r *factReader) (o order) {
	var last line
	for r.more() {
		switch kind, source := r.fact(); kind {
		case lineFact:
			last = line{source, r.int() == 1, last.product + cells.Product(r.int()), last.at + r.int(), r.int(), r.wide()}
			o.lines = append(o.lines, last)
		case cancelFact:
			o.cancels = append(o.cancels, source)
		case refundFact:
			read := refund{source: source, id: r.text(), rows: r.int() == 1, at: r.int(), digest: r.int()}
			for left := r.int(); left > 0 && !r.damaged; left-- {
				read.items = append(read.items, refundItem{cells.Product(r.int()), refundSum{r.int(), r.int(), r.wide()}})
			}
			o.refunds = append(o.refunds, read)
		default:
			r.fail()
		}
	}
	return o
}
