package records

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"
	"unsafe"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/registry"
)

// checkFunc applies the shop's rules to a draft.
type checkFunc func(ctx context.Context, draft *event.Draft, arrived time.Time) (event.Event, error)

// read adds the events and dead letters of some records of one topic to out.
func (d Decoder) read(ctx context.Context, check checkFunc, records []*kgo.Record, out *decoded) (failure error) {
	topicMapping := d.Mappings[records[0].Topic]
	mapped, own := topicMapping.NewReader(), new(mapping.Reader)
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
			if topicMapping != nil && draft != nil {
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
				mapped, own = topicMapping.NewReader(), new(mapping.Reader)
			}
		}()
		reader := mapped
		if topicMapping != nil && header(event.OwnShapeHeader) != "" {
			reader = own
		}
		var undecodable error
		text := unsafe.String(unsafe.SliceData(value), len(value)) // a record never changes, and copying each costs a tenth of reading it
		if registry.Framed(value) {
			switch asJSON, err := schemas.JSON(ctx, value); {
			case errors.Is(err, registry.ErrUnavailable):
				failure = err
				return
			case err != nil:
				undecodable = err // its headers may yet show that it is somebody else's
			default:
				value, text = asJSON, string(asJSON)
			}
		}
		if reader.ReadJSON(text, header, take); undecodable != nil && len(rejected) > 0 {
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

func originOf(record *kgo.Record) event.Origin {
	return event.Origin{Stream: record.Topic, Partition: record.Partition, Offset: record.Offset, Arrived: record.Timestamp}
}
