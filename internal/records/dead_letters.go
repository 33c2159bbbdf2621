package records

import (
	"bytes"
	"context"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/registry"
)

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
