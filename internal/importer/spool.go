package importer

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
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

// scratchFile returns a temporary file that has no name, so it vanishes however the process ends.
func scratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "shelfrank-import-")
	if err != nil {
		return nil, fmt.Errorf("an import needs a temporary file (set TMPDIR): %w", err)
	}
	return file, os.Remove(file.Name())
}

func (s *spool) write(entries entries, through int64) (chunk, error) {
	size := int64(len(entries))
	c := chunk{s.size.Add(size) - size, size, through}
	if _, err := s.file.WriteAt(entries, c.offset); err != nil {
		return c, fmt.Errorf("write the temporary file (set TMPDIR): %w", err)
	}
	return c, nil
}

// The kinds of entry.
const (
	viewEntry = iota // a view without an id, which most entries are
	eventEntry
	nameEntry
	rejectionEntry
)

var eventTypes = []event.Type{event.Viewed, event.Liked, event.Unliked, event.Ordered, event.Cancelled, event.Refunded, event.Updated}

// entries is a chunk being written.
type entries []byte

func (w *entries) ints(numbers ...int64) {
	for _, n := range numbers {
		*w = binary.AppendVarint(*w, n)
	}
}

func (w *entries) texts(texts ...string) {
	for _, text := range texts {
		*w = append(binary.AppendVarint(*w, int64(len(text))), text...)
	}
}

func (w *entries) event(e *event.Event) {
	if e.Type == event.Viewed && e.ID == "" {
		w.ints(viewEntry, e.At.Unix(), int64(e.At.Nanosecond()))
		w.texts(e.ProductID)
		return
	}
	var row int64
	if e.Row {
		row = 1
	}
	w.ints(eventEntry, e.At.Unix(), int64(e.At.Nanosecond()), int64(slices.Index(eventTypes, e.Type)), row)
	w.texts(e.ID, e.ProductID, e.UserID, e.OrderID)
	w.ints(int64(len(e.Items)))
	for _, item := range e.Items {
		w.texts(item.ProductID)
		w.ints(item.Quantity, int64(item.Amount), item.Unpriced)
	}
	w.ints(int64(len(e.Changes)))
	for _, change := range e.Changes {
		w.ints(int64(change.Field))
		w.texts(change.Text)
	}
}

func (w *entries) name(productID, name string) {
	w.ints(nameEntry)
	w.texts(productID, name)
}

func (w *entries) rejection(r Rejection, payload []byte) {
	w.ints(rejectionEntry, int64(r.Line))
	w.texts(r.Column, r.Reason, string(payload))
}

// listener takes the entries of a chunk.
type listener struct {
	event     func(*event.Event)
	name      func(productID, name string)
	rejection func(r Rejection, payload string)
}

func (s *spool) replay(c chunk, to listener) error {
	r := entryReader{bytes: make([]byte, c.size)}
	if _, err := s.file.ReadAt(r.bytes, c.offset); err != nil {
		return fmt.Errorf("read the temporary file: %w", err)
	}
	r.text = string(r.bytes)
	var e event.Event
	for r.at < len(r.bytes) {
		switch r.int() {
		case viewEntry:
			e = event.Event{Type: event.Viewed, At: time.Unix(r.int(), r.int()), ProductID: r.string()}
			to.event(&e)
		case eventEntry:
			e = r.event()
			to.event(&e)
		case nameEntry:
			to.name(r.string(), r.string())
		case rejectionEntry:
			to.rejection(Rejection{Line: int(r.int()), Column: r.string(), Reason: r.string()}, r.string())
		}
	}
	return nil
}

type entryReader struct {
	bytes []byte
	text  string // the same bytes, so that strings need no copy each
	at    int
}

func (r *entryReader) int() int64 {
	n, size := binary.Varint(r.bytes[r.at:])
	r.at += size
	return n
}

func (r *entryReader) string() string {
	size := int(r.int())
	r.at += size
	return r.text[r.at-size : r.at]
}

func (r *entryReader) event() event.Event {
	e := event.Event{
		At: time.Unix(r.int(), r.int()), Type: eventTypes[r.int()], Row: r.int() == 1,
		ID: r.string(), ProductID: r.string(), UserID: r.string(), OrderID: r.string(),
	}
	for range r.int() {
		e.Items = append(e.Items, event.Item{ProductID: r.string(), Quantity: r.int(), Amount: ranking.Decimal(r.int()), Unpriced: r.int()})
	}
	for range r.int() {
		e.Changes = append(e.Changes, event.Change{Field: event.Field(r.int()), Text: r.string()})
	}
	return e
}
