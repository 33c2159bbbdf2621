// Package records turns Kafka records into events and dead letters, for the consumer and for replays.
package records

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

// Decoder turns records into events.
type Decoder struct {
	// Mappings are those of the topics that are not in shelfrank's own shape.
	Mappings map[string]*mapping.Mapping
	// CountFrom leaves out the views and orders before it, which an import has counted.
	CountFrom time.Time
	// Namespace is the shop's. Records that were posted to a shop with another are skipped.
	Namespace string

	repeating bool
}

// Repeating returns a decoder for records that were decoded before. It does not count the skipped ones again.
func (d Decoder) Repeating() Decoder {
	d.repeating = true
	return d
}

// Decode adds the records of one partition to batch, in their order. An error is the ledger's, never a record's.
// Every core reads a part of them.
func (d Decoder) Decode(ctx context.Context, l *ledger.Ledger, records []*kgo.Record, batch *ledger.Batch) error {
	const leastPart = 500
	var parts errgroup.Group
	previous := make(chan struct{})
	close(previous)
	for part := range slices.Chunk(records, max(leastPart, len(records)/runtime.GOMAXPROCS(0)+1)) {
		turn, added := previous, make(chan struct{})
		previous = added
		parts.Go(func() error {
			defer close(added)
			checker, out := l.Checker(), spare.Get().(*decoded)
			checker.AwaitEarlier = func() { <-turn }
			defer out.release()
			err := d.read(ctx, checker, part, out)
			<-turn
			for i := range out.events {
				d.count(&out.events[i], batch)
			}
			for _, letter := range out.letters {
				batch.Reject(letter)
			}
			return err
		})
	}
	return parts.Wait()
}

// decoded is what some records hold.
type decoded struct {
	events  []event.Event
	letters []ledger.DeadLetter
}

var spare = sync.Pool{New: func() any { return new(decoded) }}

func (out *decoded) release() {
	clear(out.events)
	*out = decoded{events: out.events[:0]}
	spare.Put(out)
}

func (d Decoder) read(ctx context.Context, checker *ledger.Checker, records []*kgo.Record, out *decoded) (failure error) {
	shape := d.Mappings[records[0].Topic]
	mapped, own := shape.NewReader(), new(mapping.Reader)
	var (
		record   *kgo.Record
		first    int // of the record's events
		rejected []rejection
	)
	header := func(name string) string {
		value, _ := lastHeader(record, name)
		return value
	}
	take := func(draft *event.Draft, err error) {
		var e event.Event
		if err == nil {
			e, err = checker.Check(ctx, draft, record.Timestamp)
		}
		if err == nil {
			e.Origin = originOf(record)
			out.events = append(out.events, e)
		} else if unknown, is := errors.AsType[*event.UnknownType](err); is {
			d.skip(unknown.Name)
		} else if left, is := errors.AsType[*mapping.Skipped](err); is {
			d.skip(left.Name)
		} else if _, is := errors.AsType[*event.Rejection](err); is {
			rejected = append(rejected, rejection{reason: err})
			if shape != nil && draft != nil {
				rejected[len(rejected)-1].event = draft.JSON()
			}
		} else {
			failure = err
		}
	}
	read := func() {
		defer func() {
			if cause := recover(); cause != nil {
				slog.ErrorContext(ctx, "reading a record panicked; it is kept as a dead letter",
					"at", originOf(record), "cause", cause, "stack", string(debug.Stack()))
				out.events, rejected = out.events[:first], []rejection{{reason: fmt.Errorf("a bug in shelfrank kept it from being read: %v", cause)}}
				mapped, own = shape.NewReader(), new(mapping.Reader)
			}
		}()
		reader := mapped
		if shape != nil && header(event.OwnShapeHeader) != "" {
			reader = own
		}
		reader.ReadJSON(string(record.Value), header, take)
	}
	for _, record = range records {
		first, rejected = len(out.events), rejected[:0]
		switch shop, posted := lastHeader(record, mapping.ShopHeader); {
		case record.Attrs.IsControl():
		case posted && shop != d.Namespace:
			d.skip("(another shop)")
		case header(mapping.RejectedHeader) != "":
			rejected = append(rejected, rejection{reason: errors.New(header(mapping.RejectedHeader))})
		case record.Value == nil:
			d.skip("(tombstone)")
		default:
			read()
		}
		if failure != nil {
			return failure
		}
		for _, r := range rejected {
			out.letters = append(out.letters, r.deadLetter(record, len(out.events)-first+len(rejected) > 1))
		}
	}
	return nil
}

func lastHeader(record *kgo.Record, name string) (value string, found bool) {
	for _, h := range slices.Backward(record.Headers) {
		if h.Key == name {
			return string(h.Value), true
		}
	}
	return "", false
}

// rejection is one of a record's events that cannot be counted.
type rejection struct {
	reason error
	event  []byte // what a mapping made of it
}

// deadLetter keeps one of several events alone, since replaying their record would count the others again.
func (r rejection) deadLetter(record *kgo.Record, oneOfSeveral bool) ledger.DeadLetter {
	letter := DeadLetter(record, r.reason)
	if oneOfSeveral {
		letter.Payload, letter.Headers = r.event, map[string]string{event.OwnShapeHeader: "true"}
	}
	return letter
}

func (d Decoder) count(e *event.Event, batch *ledger.Batch) {
	// Only views, further signals and orders are cut off. The rest count once however often they arrive, and an export may lack them.
	if e.At.Before(d.CountFrom) && (e.Kind == event.IsSignal || e.Kind == event.IsOrder) {
		d.skip("(before count-from)")
		return
	}
	batch.Add(e)
}

// DeadLetter keeps a whole record, with the reason why nothing of it was counted.
func DeadLetter(record *kgo.Record, reason error) ledger.DeadLetter {
	headers := map[string]string{}
	for _, h := range record.Headers {
		headers[h.Key] = string(h.Value)
	}
	delete(headers, mapping.RejectedHeader) // a replay judges it anew
	return ledger.DeadLetter{
		Stream: record.Topic, Origin: originOf(record).String(), Reason: reason.Error(),
		Payload: record.Value, Headers: headers, Arrived: record.Timestamp,
	}
}

func originOf(record *kgo.Record) event.Origin {
	return event.Origin{Stream: record.Topic, Partition: record.Partition, Offset: record.Offset, Arrived: record.Timestamp}
}
