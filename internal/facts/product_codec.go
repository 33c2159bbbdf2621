package facts

import (
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// The kind of a stored value is its Field. These are the other kinds of a product's facts.
const (
	oldestKeptFact  = -1 // marks the value before it
	combinationFact = -2 // of the values after it
)

// Encode returns the product as it is stored.
func (p Product) Encode() Stored {
	var (
		w    writer
		last Value
	)
	for _, v := range p {
		if v.Combination != last.Combination {
			w.fact(combinationFact, Kafka)
			w.Ints(int64(v.Combination))
		}
		w.fact(int64(v.Field), v.Source)
		w.Ints(v.At - last.At)
		w.Texts(v.Text)
		if v.oldestKept {
			w.fact(oldestKeptFact, v.Source)
		}
		last = v
	}
	return w.stored()
}

// DecodeProduct reads what Encode wrote.
func DecodeProduct(stored []byte) (p Product, err error) {
	var (
		at    int64
		where ranking.Combination
	)
	r := reader{varint.NewReader(stored)}
	for r.More() {
		switch kind, source := r.fact(); {
		case kind == combinationFact:
			where = ranking.Combination(r.Int())
		case kind == oldestKeptFact && len(p) > 0:
			p[len(p)-1].oldestKept = true
		case kind < 0 || kind >= int64(FieldCount):
			r.Fail()
		default:
			at += r.Int()
			p = append(p, Value{Source: source, Key: Key{where, Field(kind)}, At: at, Text: r.Text()})
		}
	}
	return p, r.err()
}
