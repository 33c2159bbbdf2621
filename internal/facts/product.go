package facts

import (
	"cmp"
	"slices"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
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
	URL
	LaunchedAt
	Attributes
	Currency // of a segment's price
	FieldCount
)

var fieldOf = [event.FieldCount]Field{
	event.ProductName: Name, event.BrandName: Brand, event.Categories: Categories, event.Price: Price,
	event.ImageURL: ImageURL, event.ParentID: Parent, event.Hidden: Hidden, event.InStock: InStock,
	event.URL: URL, event.LaunchedAt: LaunchedAt, event.Attributes: Attributes, event.Currency: Currency,
}

// bySegment marks the fields of which a segment can have its own value. The others are always the whole shop's.
var bySegment = [FieldCount]bool{Name: true, Price: true, Currency: true, URL: true, ImageURL: true, Hidden: true, InStock: true}

// ImportsKept is how many imports in a row can be taken back from one field of one product.
// Without a limit, a nightly catalog import would grow every product for ever.
const ImportsKept = 10

// Key names one field of the whole shop or of one segment.
type Key struct {
	Combination ranking.Combination
	Field       Field
}

// Value is one source's value for one field. Its text is spelled as in event.Change.
type Value struct {
	Source Source
	Key
	At   int64 // Unix nanoseconds
	Text string

	// oldestKept marks a value whose earlier values were dropped because of ImportsKept. An undo cannot go back past it.
	oldestKept bool
}

// errNoRoom refuses an update whose segment the shop has no room for: its values must not become the whole shop's.
var errNoRoom = &event.Rejection{Field: event.Segment.String(), Reason: "is past the shop's limits on segments: see shelfrank status"}

// ValuesOf returns the values that some catalog updates of one product set.
func ValuesOf(shop Shop, source Source, updates []*event.Event, outcome *Outcome) (values []Value) {
	for _, e := range updates {
		where := shop.Segments.Number(e.Segment)
		if where == ranking.WholeShop && e.Segment != "" {
			outcome.Refused = append(outcome.Refused, Refusal{e, errNoRoom})
			continue
		}
		for _, change := range e.Changes {
			key := Key{Field: fieldOf[change.Field]}
			if bySegment[key.Field] {
				key.Combination = where
			}
			values = append(values, Value{Source: source, Key: key, At: e.At.UnixNano(), Text: change.Text})
		}
	}
	return values
}

// Product is what is known of one product's fields, sorted by key and time. Of each key's values, the last is in force.
type Product []Value

// Apply returns the product with some values of one import or of Kafka added. It may change p.
func (p Product) Apply(added []Value, from Import) Product {
	p = append(p, added...)
	// The sort is stable, so at equal times the later arrival is in force.
	slices.SortStableFunc(p, func(a, b Value) int {
		return cmp.Or(cmp.Compare(a.Combination, b.Combination), cmp.Compare(a.Field, b.Field), cmp.Compare(a.At, b.At))
	})

	// The files of an import are undone together, so they share one value.
	undoneWith := func(v Value) Source {
		if from.First <= v.Source && v.Source <= from.Last {
			return from.First
		}
		return v.Source
	}
	kept := make(Product, 0, min(len(p), 4*int(FieldCount)))
	var later []Source // of the field's later values that were kept
	for i, v := range slices.Backward(p) {
		if i+1 == len(p) || p[i+1].Key != v.Key {
			later = later[:0]
		}
		switch {
		case slices.Contains(later, Kafka): // it is never undone, so nothing older can be in force again
		case slices.Contains(later, undoneWith(v)): // a later value of the same import outlasts it
			kept[len(kept)-1].oldestKept = kept[len(kept)-1].oldestKept || v.oldestKept
		case v.Source != Kafka && len(later) > ImportsKept:
			kept[len(kept)-1].oldestKept = true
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
		v := &p[i]
		if v.Source != source || !v.oldestKept {
			continue
		}
		if i+1 < len(p) && p[i+1].Key == v.Key {
			p[i+1].oldestKept = true
		} else {
			v.Source, v.oldestKept, stays = Kafka, false, true
		}
	}
	return slices.DeleteFunc(p, func(v Value) bool { return v.Source == source }), stays
}

// Fields are the texts in force, by Field. Name holds FallbackName if the catalog gives no name.
type Fields [FieldCount]string

// Fields returns the whole shop's values in force, and those of each segment that has any of its own.
func (p Product) Fields() (shop Fields, segments map[ranking.Combination]Fields) {
	for _, v := range p {
		if v.Combination == ranking.WholeShop {
			shop[v.Field] = v.Text
			continue
		}
		if segments == nil {
			segments = map[ranking.Combination]Fields{}
		}
		own := segments[v.Combination]
		own[v.Field] = v.Text
		if own == (Fields{}) {
			delete(segments, v.Combination)
		} else {
			segments[v.Combination] = own
		}
	}
	shop[Name], shop[FallbackName] = cmp.Or(shop[Name], shop[FallbackName]), ""
	return shop, segments
}
