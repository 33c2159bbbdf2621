package facts

import (
	"errors"
	"slices"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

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
