// Package facts holds the rules for orders, refunds, likes and catalog fields. It does no I/O.
//
// A fact is what one source has said of an order, a like or a product. What is counted depends only on
// the set of facts, so events can arrive in any order, and dropping a source's facts undoes its import.
package facts

import (
	"errors"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// Source says where events came from: Kafka, or one file of an import.
type Source int32

// Kafka is the source of all live events. Its facts are never undone.
const Kafka Source = 0

// Import is the sources from the first to the last file of one import. Both are Kafka for live events.
type Import struct {
	First, Last Source
	// Replaces says that its files hold their orders as they now stand.
	Replaces bool
}

// Shop is what turns an event's texts into what is stored.
type Shop struct {
	Products map[string]cells.Product // holds each id that the events name
	Segments *ranking.Segments
	Currency string
}

// Count is what a fact adds to one product's counts, in its series and in the same series of the whole shop.
type Count struct {
	At      int64 // Unix nanoseconds
	Series  ranking.Series
	Product cells.Product
	Counts  ranking.Counts
}

// Outcome says what became of some events.
type Outcome struct {
	Duplicates int
	Conflicts  int // order lines that arrived again, and differed
	Refused    []Refusal
}

// Refusal is an event that changed nothing, and why.
type Refusal struct {
	Event  *event.Event
	Reason error
}

// ErrDamaged is returned for bytes that are not stored facts.
var ErrDamaged = errors.New("the stored facts are damaged")

// Stored is the facts of one order or product in their stored format: each is a kind, a source, and fields of its own.
type Stored struct {
	Bytes []byte
	Files []Source // the sources other than Kafka, in rising order
}

type writer struct {
	varint.Writer
	files []Source
}

func (w *writer) fact(kind int64, source Source) {
	w.Ints(kind, int64(source))
	if source != Kafka && (len(w.files) == 0 || w.files[len(w.files)-1] != source) {
		w.files = append(w.files, source)
	}
}

func (w *writer) amount(n ranking.Int128) { w.Ints(n.Hi, int64(n.Lo)) }

func (w *writer) stored() Stored {
	slices.Sort(w.files)
	return Stored{w.Writer, slices.Compact(w.files)}
}

type reader struct{ *varint.Reader }

func (r reader) fact() (kind int64, source Source) { return r.Int(), Source(r.Int()) }

func (r reader) amount() ranking.Int128 { return ranking.Int128{Hi: r.Int(), Lo: uint64(r.Int())} }

func (r reader) err() error {
	if r.Damaged() {
		return ErrDamaged
	}
	return nil
}
