// Package records turns Kafka records into events and dead letters, for the consumer and for replays.
package records

import (
	"context"
	"errors"
	"fmt"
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
}

// Decode adds the records of one partition to batch. An error is the ledger's, never a record's.
func (d Decoder) Decode(ctx context.Context, l *ledger.Ledger, records []*kgo.Record, batch *ledger.Batch) (failure error) {
	rules := event.Rules{Calendar: l.Calendar, Now: time.Now()}
	shape := d.Mappings[records[0].Topic]
	mapped, own := shape.NewReader(), new(mapping.Reader)
	var (
		record   *kgo.Record
		counted  bool // one of the record's events was
		rejected []rejection
	)
	header := func(name string) (value string) {
		for _, h := range record.Headers {
			if h.Key == name {
				value = string(h.Value)
			}
		}
		return value
	}
	take := func(draft *event.Draft, err error) {
		var e event.Event
		if err == nil {
			e, err = rules.Check(draft, record.Timestamp)
		}
		if err == nil {
			err = l.CheckCurrency(ctx, e.Currency)
		}
		if err == nil {
			counted = true
			d.count(&e, batch)
		} else if unknown, is := errors.AsType[*event.UnknownType](err); is {
			skip(unknown.Name)
		} else if left, is := errors.AsType[*mapping.Skipped](err); is {
			skip(left.Name)
		} else if _, is := errors.AsType[*event.Rejection](err); is {
			rejected = append(rejected, rejection{reason: err})
			if shape != nil && draft != nil {
				rejected[len(rejected)-1].event = draft.JSON()
			}
		} else {
			failure = err
		}
	}
	for _, record = range records {
		if failure != nil || record.Attrs.IsControl() {
			continue
		}
		if reason := header(mapping.RejectedHeader); reason != "" {
			letter := deadLetter(record, errors.New(reason))
			delete(letter.Headers, mapping.RejectedHeader) // a replay judges it anew
			batch.Reject(letter)
			continue
		}
		reader := mapped
		if shape != nil && header(mapping.OwnShapeHeader) != "" {
			reader = own
		}
		counted, rejected = false, rejected[:0]
		reader.ReadJSON(string(record.Value), header, take)
		for _, r := range rejected {
			batch.Reject(r.deadLetter(record, counted || len(rejected) > 1))
		}
	}
	return failure
}

// rejection is one of a record's events that cannot be counted.
type rejection struct {
	reason error
	event  []byte // what a mapping made of it
}

// deadLetter keeps one of several events alone, since replaying their record would count the others again.
func (r rejection) deadLetter(record *kgo.Record, oneOfSeveral bool) ledger.DeadLetter {
	letter := deadLetter(record, r.reason)
	if oneOfSeveral {
		letter.Payload, letter.Headers = r.event, map[string]string{mapping.OwnShapeHeader: "true"}
	}
	return letter
}

func (d Decoder) count(e *event.Event, batch *ledger.Batch) {
	// Only views and orders are cut off. The rest count once however often they arrive, and an export may lack them.
	if e.At.Before(d.CountFrom) && (e.Type == event.Viewed || e.Type == event.Ordered) {
		skip("(before count-from)")
		return
	}
	batch.Add(e)
}

func deadLetter(record *kgo.Record, reason error) ledger.DeadLetter {
	headers := map[string]string{}
	for _, h := range record.Headers {
		headers[h.Key] = string(h.Value)
	}
	return ledger.DeadLetter{
		Stream: record.Topic, Origin: Origin(record.Topic, record.Partition, record.Offset), Reason: reason.Error(),
		Payload: record.Value, Headers: headers, Arrived: record.Timestamp,
	}
}

// Origin spells where a record is.
func Origin(topic string, partition int32, offset int64) string {
	return fmt.Sprintf("%s/%d@%d", topic, partition, offset)
}
