// Package records turns Kafka records into events and dead letters, for the consumer and for replays.
package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/registry"
)

// Decoder turns records into events.
type Decoder struct {
	// Mappings are those of the topics that are not in shelfrank's own shape.
	Mappings map[string]*mapping.Mapping
	// CountFrom leaves out the views and orders before it, which an import has counted.
	CountFrom time.Time
	// Namespace is the shop's. Records that were posted to a shop with another are skipped.
	Namespace string
	// Registry has the schemas of Avro, Protobuf and JSON Schema records. If it is nil, they are dead letters.
	Registry *registry.Registry

	repeating bool
}

// Repeating returns a decoder for records that were decoded before. It does not count the skipped ones again.
func (d Decoder) Repeating() Decoder {
	d.repeating = true
	return d
}

// Decode adds the records of one partition to batch, in their order. An error is the ledger's or the registry's, never a record's.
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
			err := d.read(ctx, checker.Check, part, out)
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

// FetchSchemas returns nil once Decode has the registry's answer for every schema of the records.
func (d Decoder) FetchSchemas(ctx context.Context, records []*kgo.Record) error {
	if d.Registry == nil {
		return nil
	}
	schemas := d.Registry.NewReader()
	for _, record := range records {
		if registry.Framed(record.Value) && !record.Attrs.IsControl() {
			if err := schemas.Fetch(ctx, record.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkFunc applies the shop's rules to a draft.
type checkFunc func(ctx context.Context, draft *event.Draft, arrived time.Time) (event.Event, error)

func (d Decoder) read(ctx context.Context, check checkFunc, records []*kgo.Record, out *decoded) (failure error) {
	shape := d.Mappings[records[0].Topic]
	mapped, own := shape.NewReader(), new(mapping.Reader)
	schemas := d.Registry.NewReader()
	var (
		value    []byte // of the record, as JSON if it could be decoded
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
			e, err = check(ctx, draft, record.Timestamp)
		} else if unreadable, is := errors.AsType[*mapping.Unreadable](err); is {
			err = judgeUnreadable(ctx, check, unreadable)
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
		var undecodable error
		spelled := unsafe.String(unsafe.SliceData(value), len(value)) // a record never changes, and copying each costs a tenth of reading it
		if registry.Framed(value) {
			switch text, err := schemas.JSON(ctx, value); {
			case errors.Is(err, registry.ErrUnavailable):
				failure = err
				return
			case err != nil:
				undecodable = err // its headers may yet show that it is somebody else's
			default:
				value, spelled = text, string(text)
			}
		}
		if reader.ReadJSON(spelled, header, take); undecodable != nil && len(rejected) > 0 {
			rejected[0].reason = undecodable
		}
	}
	for _, record = range records {
		first, rejected, value = len(out.events), rejected[:0], record.Value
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
			out.letters = append(out.letters, r.deadLetter(record, value, len(out.events)-first+len(rejected) > 1))
		}
	}
	return nil
}

// judgeUnreadable returns the record's rejection, unless its type is unknown to the shop or the ledger fails.
func judgeUnreadable(ctx context.Context, check checkFunc, record *mapping.Unreadable) error {
	var typed event.Draft
	typed.Values[event.EventType] = event.Value{Kind: event.Text, Text: record.Type}
	_, err := check(ctx, &typed, time.Time{})
	if _, rejected := errors.AsType[*event.Rejection](err); rejected || err == nil {
		return record
	}
	return err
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
func (r rejection) deadLetter(record *kgo.Record, value []byte, oneOfSeveral bool) ledger.DeadLetter {
	letter := wholeLetter(record, bytes.Clone(value), r.reason)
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
func (d Decoder) DeadLetter(ctx context.Context, record *kgo.Record, reason error) ledger.DeadLetter {
	return wholeLetter(record, d.Text(ctx, record), reason)
}

// Text returns a record's value as JSON if it can be decoded, and else as it came.
func (d Decoder) Text(ctx context.Context, record *kgo.Record) []byte {
	if registry.Framed(record.Value) {
		if text, err := d.Registry.NewReader().JSON(ctx, record.Value); err == nil {
			return text
		}
	}
	return record.Value
}

// wholeLetter is given the decoded value, so that people and erase can read the letter, and a replay needs no registry.
func wholeLetter(record *kgo.Record, value []byte, reason error) ledger.DeadLetter {
	headers := map[string]string{}
	for _, h := range record.Headers {
		headers[h.Key] = string(h.Value)
	}
	delete(headers, mapping.RejectedHeader) // a replay judges it anew
	return ledger.DeadLetter{
		Stream: record.Topic, Origin: originOf(record).String(), Reason: reason.Error(),
		Payload: value, Headers: headers, Arrived: record.Timestamp,
	}
}

func originOf(record *kgo.Record) event.Origin {
	return event.Origin{Stream: record.Topic, Partition: record.Partition, Offset: record.Offset, Arrived: record.Timestamp}
}
