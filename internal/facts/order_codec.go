package facts

import (
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// The kinds of an order's facts, as stored. A new sort of fact takes a new kind, so stored orders are never rewritten.
const (
	lineFact           = 1
	timelessCancelFact = 2
	refundFact         = 3
	cancelFact         = 4
	segmentFact        = 5
	rateFact           = 6
	currencyFact       = 7 // of the lines and refunds after it
)

// Encode returns the order as it is stored.
func (o *Order) Encode() Stored {
	var (
		w        writer
		last     line // products and times are gaps from the line before, which mostly take one byte
		currency string
	)
	useCurrency := func(next string) {
		if next != currency {
			w.fact(currencyFact, Kafka)
			w.Texts(next)
			currency = next
		}
	}
	for _, l := range o.lines {
		useCurrency(l.currency)
		w.fact(lineFact, l.source)
		w.Ints(varint.Flag(l.rows), int64(l.product-last.product), l.at-last.at, l.quantity)
		w.amount(l.amount)
		last = l
	}
	for _, c := range o.cancels {
		if c.at == unknownTime {
			w.fact(timelessCancelFact, c.source)
		} else {
			w.fact(cancelFact, c.source)
			w.Ints(c.at)
		}
	}
	for _, r := range o.refunds {
		useCurrency(r.currency)
		w.fact(refundFact, r.source)
		w.Texts(r.id)
		w.Ints(varint.Flag(r.rows), r.at, r.digest, int64(len(r.items)))
		for _, item := range r.items {
			w.Ints(int64(item.product), item.quantity, item.unpriced)
			w.amount(item.amount)
		}
	}
	for _, s := range o.segments {
		w.fact(segmentFact, s.source)
		w.Ints(s.at-last.at, int64(s.combination))
	}
	for _, r := range o.rates {
		w.fact(rateFact, Kafka)
		w.Texts(r.Currency)
		w.Ints(r.At-last.at, int64(r.Rate))
	}
	return w.stored()
}

// DecodeOrder reads what Encode wrote. No bytes are an order of which nothing is known.
func DecodeOrder(stored []byte) (o Order, err error) {
	var (
		last     line
		currency string
	)
	r := reader{varint.NewReader(stored)}
	for r.More() {
		switch kind, source := r.fact(); kind {
		case currencyFact:
			currency = r.Text()
		case lineFact:
			last = line{source, r.Bool(), last.product + cells.Product(r.Int()), last.at + r.Int(), r.Int(), r.amount(), currency}
			if o.lines = append(o.lines, last); last.product <= 0 {
				r.Fail()
			}
		case timelessCancelFact:
			o.cancels = append(o.cancels, cancel{source, unknownTime})
		case cancelFact:
			o.cancels = append(o.cancels, cancel{source, r.Int()})
		case refundFact:
			read := refund{source: source, currency: currency, id: r.Text(), rows: r.Bool(), at: r.Int(), digest: r.Int()}
			for left := r.Int(); left > 0 && !r.Damaged(); left-- {
				read.addItem(refundItem{cells.Product(r.Int()), refundSum{r.Int(), r.Int(), r.amount()}})
			}
			o.refunds = append(o.refunds, read)
		case segmentFact:
			o.segments = append(o.segments, namedSegment{source, last.at + r.Int(), ranking.Combination(r.Int())})
		case rateFact:
			o.rates = append(o.rates, AppliedRate{r.Text(), last.at + r.Int(), ranking.Rate(r.Int())})
		default:
			r.Fail()
		}
	}
	return o, r.err()
}
