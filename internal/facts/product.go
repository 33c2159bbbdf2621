package facts

import (
	"cmp"
	"slices"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// Field is a catalog field, numbered as it is stored.
type Field int64

// The catalog fields.
const (
	Name Field = iota
	// FallbackName comes from a file of events, and is used while the catalog gives no name.
	FallbackName
	Brand
	Categories
	Price
	ImageURL
	Parent
	Hidden
	InStock
	FieldCount
)

var fieldOf = [event.FieldCount]Field{
	event.ProductName: Name, event.BrandName: Brand, event.Categories: Categories, event.Price: Price,
	event.ImageURL: ImageURL, event.ParentID: Parent, event.Hidden: Hidden, event.InStock: InStock,
}

// ImportsKept is how many imports in a row can be taken back from one field of one product.
// Without a limit, a nightly catalog import would grow every product for ever.
const ImportsKept = 10

// Value is one source's value for one field. Its text is spelled as in event.Change.
type Value struct {
	Source Source
	Field  Field
	At     int64 // Unix nanoseconds
	Text   string

	// lastResort marks a value whose predecessors were dropped for ImportsKept.
	lastResort bool
}

// ValuesOf appends the values that a catalog update sets.
func ValuesOf(values []Value, source Source, e *event.Event) []Value {
	for _, change := range e.Changes {
		values = append(values, Value{Source: source, Field: fieldOf[change.Field], At: e.At.UnixNano(), Text: change.Text})
	}
	return values
}

// Product is what is known of one product's fields, sorted by field and time. Of each field's values, the last is in force.
type Product []Value

// Import is the sources from the first to the last file of one import.
type Import struct{ First, Last Source }

// Apply returns the product with some values of one import or of Kafka added. It may change p.
func (p Product) Apply(added []Value, from Import) Product {
	p = append(p, added...)
	// The sort is stable, so at equal times the later arrival is in force.
	slices.SortStableFunc(p, func(a, b Value) int { return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.At, b.At)) })

	// The files of an import are undone together, so they share one value.
	undoneWith := func(v Value) Source {
		if from.First <= v.Source && v.Source <= from.Last {
			return from.First
		}
		return v.Source
	}
	kept := make(Product, 0, min(len(p), 4*int(FieldCount)))
	var later []Source // of the field's values that were kept
	for i, v := range slices.Backward(p) {
		if i+1 == len(p) || p[i+1].Field != v.Field {
			later = later[:0]
		}
		switch own := slices.Index(later, undoneWith(v)); {
		case slices.Contains(later, Kafka): // it is never undone, so nothing older can be in force again
		case own >= 0:
			kept[len(kept)-1].lastResort = kept[len(kept)-1].lastResort || v.lastResort
		case v.Source != Kafka && len(later) > ImportsKept:
			kept[len(kept)-1].lastResort = true
		default:
			kept, later = append(kept, v), append(later, undoneWith(v))
		}
	}
	slices.Reverse(kept)
	return kept
}

// Forget returns the product without the values of one source. It may change p.
//
// A value that replaced one which is no longer kept stays, for good: clearing the field could put a hidden
// product on show. stays reports whether that happened to a value in force.
func (p Product) Forget(source Source) (_ Product, stays bool) {
	for i := range p {
		switch v := &p[i]; {
		case v.Source != source || !v.lastResort:
		case i+1 < len(p) && p[i+1].Field == v.Field:
			p[i+1].lastResort = true
		default:
			v.Source, v.lastResort, stays = Kafka, false, true
		}
	}
	return slices.DeleteFunc(p, func(v Value) bool { return v.Source == source }), stays
}

// Fields are the texts in force, by Field. FallbackName is folded into Name.
type Fields [FieldCount]string

// Fields returns the values in force.
func (p Product) Fields() (fields Fields) {
	for _, v := range p {
		fields[v.Field] = v.Text
	}
	fields[Name], fields[FallbackName] = cmp.Or(fields[Name], fields[FallbackName]), ""
	return fields
}

// lastResortFact has no fields, and marks the value before it. The kind of any other fact is its Field.
const lastResortFact = -1

// Encode returns the product as it is stored.
func (p Product) Encode() Stored {
	var (
		w    writer
		last int64
	)
	for _, v := range p {
		w.fact(int64(v.Field), v.Source)
		w.Ints(v.At - last)
		w.Texts(v.Text)
		if last = v.At; v.lastResort {
			w.fact(lastResortFact, v.Source)
		}
	}
	return w.stored()
}

// DecodeProduct reads what Encode wrote.
func DecodeProduct(stored []byte) (p Product, err error) {
	var at int64
	r := reader{varint.NewReader(stored)}
	for r.More() {
		switch kind, source := r.fact(); {
		case kind == lastResortFact && len(p) > 0:
			p[len(p)-1].lastResort = true
		case kind < 0 || kind >= int64(FieldCount):
			r.Fail()
		default:
			at += r.Int()
			p = append(p, Value{Source: source, Field: Field(kind), At: at, Text: r.Text()})
		}
	}
	return p, r.err()
}
