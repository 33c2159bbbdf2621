package importer

import (
	"cmp"
	"context"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// entry is what the spool holds of one event of a file: the event, or its rejection, or both for a waiting row.
type entry struct {
	event     *event.Event
	rejection *Rejection
	payload   string // of the rejection's dead letter
	free      bool   // --skip-free has left it out
}

// The two encodings of an entry.
const (
	plainView = iota // a valid view without an id or a visitor, of which a file may have many millions
	anyEntry
)

func (row entry) write(w *varint.Writer, line int) {
	if e := row.event; row.rejection == nil && e.Type == event.Viewed && e.ID == "" && e.Visitor == "" {
		w.Ints(plainView, e.At.UnixNano())
		w.Texts(e.ProductID, string(e.Segment))
		return
	}
	w.Ints(anyEntry, int64(line), varint.Flag(row.free), varint.Flag(row.event != nil))
	if row.event != nil {
		writeEvent(w, row.event)
	}
	if w.Ints(varint.Flag(row.rejection != nil)); row.rejection != nil {
		w.Texts(row.rejection.Column, row.rejection.Reason, row.payload)
	}
}

// eachEntry calls do with the entries of some chunks of f. An entry and its event are valid until do returns.
func (r *reading) eachEntry(ctx context.Context, f *file, chunks []chunk, do func(*entry)) error {
	var (
		row entry
		e   event.Event
	)
	for _, c := range chunks {
		written, err := r.spool.read(c)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		for in := varint.NewReader(written); in.More(); do(&row) {
			if in.Int() == plainView {
				e = event.Event{Type: event.Viewed, Kind: event.IsSignal, At: time.Unix(0, in.Int()), ProductID: in.Text(), Segment: ranking.Segment(in.Text())}
				row = entry{event: &e}
				continue
			}
			line := in.Int()
			if row = (entry{free: in.Bool()}); in.Bool() {
				e, row.event = readEvent(in), &e
				e.Origin = event.Origin{Stream: f.name, Partition: event.InFile, Offset: line}
			}
			if in.Bool() {
				row.rejection = &Rejection{File: f.name, Line: int(line), Column: in.Text(), Reason: in.Text()}
				row.payload = in.Text()
			}
		}
	}
	return nil
}

func writeEvent(w *varint.Writer, e *event.Event) {
	w.Ints(e.At.UnixNano(), varint.Flag(e.Row), varint.Flag(e.Timeless), int64(e.Kind))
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

func readEvent(r *varint.Reader) event.Event {
	e := event.Event{
		At: time.Unix(0, r.Int()), Row: r.Bool(), Timeless: r.Bool(), Kind: event.Kind(r.Int()),
		Type: event.Type(r.Text()), Segment: ranking.Segment(r.Text()), Currency: r.Text(),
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
