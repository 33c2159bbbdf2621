// Package records turns Kafka records into events and dead letters, for the consumer and for replays.
package records

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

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

// Decode adds the records of one partition to batch. An error is the ledger's, never a record's.
func (d Decoder) Decode(ctx context.Context, l *ledger.Ledger, records []*kgo.Record, batch *ledger.Batch) (failure error) {
	checker := l.Checker()
	shape := d.Mappings[records[0].Topic]
	mapped, own := shape.NewReader(), new(mapping.Reader)
	var (
		record *kgo.Record
		// The batch gets nothing of a record until all of it has been read.
		events   []event.Event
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
			events = append(events, e)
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
				events, rejected = nil, []rejection{{reason: fmt.Errorf("a bug in shelfrank kept it from being read: %v", cause)}}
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
		events, rejected = events[:0], rejected[:0]
		switch shop, posted := lastHeader(record, mapping.ShopHeader); {
		case record.Attrs.IsControl():
		case posted && shop != d.Namespace:
			d.skip("(another shop)")
		case header(mapping.RejectedHeader) != "":
			batch.Reject(DeadLetter(record, errors.New(header(mapping.RejectedHeader))))
		case record.Value == nil:
			d.skip("(tombstone)")
		default:
			read()
		}
		if failure != nil {
			return failure
		}
		for i := range events {
			d.count(&events[i], batch)
		}
		for _, r := range rejected {
			batch.Reject(r.deadLetter(record, len(events)+len(rejected) > 1))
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
