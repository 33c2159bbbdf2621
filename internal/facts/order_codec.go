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
	currencyFact       = 7 // of the lines, updates and refunds after it
	itemCancelFact     = 8
	updateFact         = 9
	lineUpdateFact     = 10
	updateTimesFact    = 11
	replacementFact    = 12
	familyFact         = 13
)

// usualLineBytes is room for most stored lines, so that encoding an order allocates once.
const usualLineBytes = 16

// Encode returns the order as it is stored.
func (o *Order) Encode() Stored {
	var (
		w        writer
		last     line // products and times are gaps from the line before, which mostly take one byte
		currency string
	)
	w.Writer = make(varint.Writer, 0, (1+len(o.lines))*usualLineBytes)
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
		if r.isCancel {
			w.fact(itemCancelFact, r.source)
		} else {
			w.fact(refundFact, r.source)
		}
		w.Texts(r.id)
		w.Ints(varint.Flag(r.rows), r.at, r.digest, int64(len(r.items)))
		for _, item := range r.items {
			w.Ints(int64(item.product), item.quantity, item.unpriced)
			w.amount(item.amount)
		}
	}
	for _, u := range o.updates {
		useCurrency(u.currency)
		w.fact(updateFact, u.source)
		w.Texts(u.tieBreaker)
		w.Ints(varint.Flag(u.rows), u.at-last.at, int64(len(u.goods)))
		for _, g := range u.goods {
			w.goods(g)
		}
	}
	for _, u := range o.lineUpdates {
		useCurrency(u.currency)
		w.fact(lineUpdateFact, u.source)
		w.goods(u.goods)
		w.Texts(u.id, u.productID)
		w.Ints(u.at - last.at)
	}
	for _, t := range o.times {
		w.fact(updateTimesFact, t.source)
		w.Ints(t.placedAt, t.first, t.lastWhole)
	}
	for _, r := range o.replacing {
		w.fact(replacementFact, r.source)
		w.Ints(int64(r.firstOfImport))
	}
	for _, m := range o.families {
		w.fact(familyFact, Kafka)
		w.Ints(int64(m.product), int64(m.top))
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
			last = line{source: source, currency: currency, rows: r.Bool(), goods: goods{product: last.product + cells.Product(r.Int())}, at: last.at + r.Int()}
			last.quantity, last.amount = r.Int(), r.amount()
			o.lines = append(o.lines, last)
			if last.product <= 0 {
				r.Fail()
			}
		case timelessCancelFact:
			o.cancels = append(o.cancels, cancel{source, unknownTime})
		case cancelFact:
			o.cancels = append(o.cancels, cancel{source, r.Int()})
		case refundFact, itemCancelFact:
			read := refund{isCancel: kind == itemCancelFact, source: source, currency: currency, id: r.Text(), rows: r.Bool(), at: r.Int(), digest: r.Int()}
			for left := r.Int(); left > 0 && !r.Damaged(); left-- {
				read.addItem(refundItem{cells.Product(r.Int()), refundSum{r.Int(), r.Int(), r.amount()}})
			}
			o.refunds = append(o.refunds, read)
		case updateFact:
			read := update{source: source, currency: currency, tieBreaker: r.Text(), rows: r.Bool(), at: last.at + r.Int()}
			for left := r.Int(); left > 0 && !r.Damaged(); left-- {
				read.add(r.goods())
			}
			o.updates = append(o.updates, read)
		case lineUpdateFact:
			o.lineUpdates = append(o.lineUpdates, lineUpdate{source: source, currency: currency, goods: r.goods(), id: r.Text(), productID: r.Text(), at: last.at + r.Int()})
		case updateTimesFact:
			o.times = append(o.times, updateTimes{source, r.Int(), r.Int(), r.Int()})
		case replacementFact:
			o.replacing = append(o.replacing, replacement{source, Source(r.Int())})
		case familyFact:
			o.families = append(o.families, member{cells.Product(r.Int()), cells.Product(r.Int())})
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

func (w *writer) goods(g goods) {
	w.Ints(int64(g.product), g.quantity)
	w.amount(g.amount)
}

func (r reader) goods() goods { return goods{cells.Product(r.Int()), r.Int(), r.amount()} }
