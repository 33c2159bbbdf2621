package facts

import (
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// The kinds of an order's facts, as stored.
const (
	lineFact   = 1
	cancelFact = 2
	refundFact = 3
)

// Encode returns the order as it is stored.
func (o *Order) Encode() Stored {
	// Products and times are gaps from the line before, which mostly take one byte.
	var (
		w    writer
		last line
	)
	for _, l := range o.lines {
		w.fact(lineFact, l.source)
		w.Ints(varint.Flag(l.rows), int64(l.product-last.product), l.at-last.at, l.quantity)
		w.amount(l.amount)
		last = l
	}
	for _, source := range o.cancels {
		w.fact(cancelFact, source)
	}
	for _, r := range o.refunds {
		w.fact(refundFact, r.source)
		w.Texts(r.id)
		w.Ints(varint.Flag(r.rows), r.at, r.digest, int64(len(r.items)))
		for _, item := range r.items {
			w.Ints(int64(item.product), item.quantity, item.unpriced)
			w.amount(item.amount)
		}
	}
	return w.stored()
}

// DecodeOrder reads what Encode wrote. No bytes are an order of which nothing is known.
func DecodeOrder(stored []byte) (o Order, err error) {
	var last line
	r := reader{varint.NewReader(stored)}
	for r.More() {
		switch kind, source := r.fact(); kind {
		case lineFact:
			last = line{source, r.Bool(), last.product + cells.Product(r.Int()), last.at + r.Int(), r.Int(), r.amount()}
			if o.lines = append(o.lines, last); last.product <= 0 {
				r.Fail()
			}
		case cancelFact:
			o.cancels = append(o.cancels, source)
		case refundFact:
			read := refund{source: source, id: r.Text(), rows: r.Bool(), at: r.Int(), digest: r.Int()}
			for left := r.Int(); left > 0 && !r.Damaged(); left-- {
				read.addItem(refundItem{cells.Product(r.Int()), refundSum{r.Int(), r.Int(), r.amount()}})
			}
			o.refunds = append(o.refunds, read)
		default:
			r.Fail()
		}
	}
	return o, r.err()
}
