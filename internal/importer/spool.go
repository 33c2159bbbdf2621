package importer

import (
	"cmp"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// spool holds checked events between reading and booking. Every file must be read to its end
// before anything is booked, and decoding these is far cheaper than parsing them again.
type spool struct {
	file *os.File
	size atomic.Int64
}

// chunk is a run of a file's records in the spool.
type chunk struct {
	offset, size int64
	through      int64 // how many records of the file end with this chunk
}

func (s *spool) write(entries []byte, through int64) (chunk, error) {
	size := int64(len(entries))
	c := chunk{s.size.Add(size) - size, size, through}
	if _, err := s.file.WriteAt(entries, c.offset); err != nil {
		return c, fmt.Errorf("write the temporary file (set TMPDIR): %w", err)
	}
	return c, nil
}

// The kinds of entry.
const (
	viewEntry = iota // a view without an id or a visitor
	eventEntry
	nameEntry
	rejectionEntry
	freeMark // before the event or rejection of a row that --skip-free has left out
)

// entries is a chunk being written.
type entries struct{ varint.Writer }

func (w *entries) event(e *event.Event, line int) {
	if e.Type == event.Viewed && e.ID == "" && e.Visitor == "" {
		w.Ints(viewEntry, e.At.UnixNano())
		w.Texts(e.ProductID, string(e.Segment))
		return
	}
	w.Ints(eventEntry, e.At.UnixNano(), varint.Flag(e.Row), varint.Flag(e.Timeless), int64(line), int64(e.Kind))
	w.Texts(string(e.Type), string(e.Segment), e.Currency, e.ID, e.ProductID, e.UserID, e.Visitor, e.OrderID, e.LineID)
	if w.Ints(varint.Flag(!e.PlacedAt.IsZero())); !e.PlacedAt.IsZero() {
		w.Ints(e.PlacedAt.UnixNano())
	}
	w.Ints(varint.Flag(e.Items != nil), int64(len(e.Items)))
	for _, item := range e.Items {
		w.Texts(item.ProductID)
		w.Ints(item.Quantity, int64(item.Amount), item.Unpriced, varint.Flag(item.NoQuantity))
	}
	w.Ints(int64(len(e.Changes)))
	for _, change := range e.Changes {
		w.Ints(int64(change.Field))
		w.Texts(change.Text)
	}
}

// free marks the next entry as that of a row which --skip-free has left out.
func (w *entries) free() *entries {
	w.Ints(freeMark)
	return w
}

func (w *entries) name(productID, name string) {
	w.Ints(nameEntry)
	w.Texts(productID, name)
}

func (w *entries) rejection(r Rejection, payload []byte) {
	w.Ints(rejectionEntry, int64(r.Line))
	w.Texts(r.Column, r.Reason, string(payload))
}

// listener takes the entries of a chunk. Entries for which it has no function are passed over.
type listener struct {
	event     func(*event.Event)
	name      func(productID, name string)
	rejection func(r Rejection, payload string)
	free      *listener // takes the rows that --skip-free has left out
}

// filled returns l with a function for every kind of entry.
func (l listener) filled() *listener {
	if l.event == nil {
		l.event = func(*event.Event) {}
	}
	if l.name == nil {
		l.name = func(string, string) {}
	}
	if l.rejection == nil {
		l.rejection = func(Rejection, string) {}
	}
	return &l
}

func (s *spool) read(c chunk) ([]byte, error) {
	written := make([]byte, c.size)
	if _, err := s.file.ReadAt(written, c.offset); err != nil {
		return nil, fmt.Errorf("read the temporary file: %w", err)
	}
	return written, nil
}

func (s *spool) replay(c chunk, l listener) error {
	written, err := s.read(c)
	if err != nil {
		return err
	}
	usual, free := l.filled(), cmp.Or(l.free, &listener{}).filled()
	var e event.Event
	for r := varint.NewReader(written); r.More(); {
		kind, to := r.Int(), usual
		if kind == freeMark {
			kind, to = r.Int(), free
		}
		switch kind {
		case viewEntry:
			e = event.Event{Type: event.Viewed, Kind: event.IsSignal, At: time.Unix(0, r.Int()), ProductID: r.Text(), Segment: ranking.Segment(r.Text())}
			to.event(&e)
		case eventEntry:
			e = readEvent(r)
			to.event(&e)
		case nameEntry:
			to.name(r.Text(), r.Text())
		case rejectionEntry:
			to.rejection(Rejection{Line: int(r.Int()), Column: r.Text(), Reason: r.Text()}, r.Text())
		}
	}
	return nil
}

func readEvent(r *varint.Reader) event.Event {
	e := event.Event{
		At: time.Unix(0, r.Int()), Row: r.Bool(), Timeless: r.Bool(), Origin: event.Origin{Partition: event.InFile, Offset: r.Int()},
		Kind: event.Kind(r.Int()), Type: event.Type(r.Text()), Segment: ranking.Segment(r.Text()), Currency: r.Text(),
		ID: r.Text(), ProductID: r.Text(), UserID: r.Text(), Visitor: r.Text(), OrderID: r.Text(), LineID: r.Text(),
	}
	if r.Bool() {
		e.PlacedAt = time.Unix(0, r.Int())
	}
	if r.Bool() {
		e.Items = []event.Item{}
	}
	for range r.Int() {
		e.Items = append(e.Items, event.Item{ProductID: r.Text(), Quantity: r.Int(), Amount: ranking.Decimal(r.Int()), Unpriced: r.Int(), NoQuantity: r.Bool()})
	}
	for range r.Int() {
		e.Changes = append(e.Changes, event.Change{Field: event.Field(r.Int()), Text: r.Text()})
	}
	return e
}
