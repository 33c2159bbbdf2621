package ingest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

const (
	// Segment's webhooks send up to 4,000 calls at once.
	maxRecords = maxEvents
	// A mapping can make many events of one record, and repeat its fields in each.
	maxEvents       = 10_000
	maxMessageBytes = 2 * route.MaxBodyBytes
	// A rejected event is cut to this, and further if the topic demands it.
	maxDeadLetterBytes = event.MaxBytes / 2
)

var errTooLarge = payloadTooLarge("the body must be at most %d MiB and give at most %d events; send smaller batches", route.MaxBodyBytes>>20, maxEvents)

func payloadTooLarge(format string, args ...any) *reply.Problem {
	return &reply.Problem{Status: http.StatusRequestEntityTooLarge, Code: "PAYLOAD_TOO_LARGE", Message: fmt.Sprintf(format, args...)}
}

// bodyExceeds reports whether the body has more than size bytes, and leaves all of it to be read.
func bodyExceeds(r *http.Request, size int64) bool {
	head, _ := io.ReadAll(io.LimitReader(r.Body, size+1)) // the server's body repeats an error at the next read
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(head), r.Body))
	return int64(len(head)) > size
}

// readRecords returns the JSON text of the one object, or of each element, of the body.
func readRecords(r *http.Request) ([]string, error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, reply.BadRequest("Content-Encoding is not supported; send the JSON as it is")
	}
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, errTooLarge
	} else if err != nil {
		return nil, reply.BadRequest("the body did not arrive whole")
	}
	if !json.Valid(body) {
		return nil, reply.BadRequest("the body is not valid JSON: %v", json.Unmarshal(body, new(any)))
	}
	whole := gjson.ParseBytes(body)
	if whole.IsObject() {
		return []string{whole.Raw}, nil
	}
	if !whole.IsArray() {
		return nil, reply.BadRequest("the body must be one event or an array of events")
	}
	var records []string
	whole.ForEach(func(_, element gjson.Result) bool {
		records = append(records, element.Raw)
		return len(records) <= maxRecords
	})
	if len(records) > maxRecords {
		return nil, reply.BadRequest("the body must hold at most %d events; send smaller batches", maxRecords)
	}
	return records, nil
}

// A batch holds the events of one request.
type batch struct {
	checker     *ledger.Checker // its Now is the arrival time
	idempotency idempotency
	messages    []*message // the accepted events
	deadLetters []*message // the rejected ones
	receipt     receipt
	bytes       int
}

type receipt struct {
	Accepted int         `json:"accepted"`
	Skipped  int         `json:"skipped,omitzero"` // left out on purpose by a mapping
	Rejected []rejection `json:"rejected"`
}

type rejection struct {
	Index  int    `json:"index"`
	Reason string `json:"reason"`
}

// A message is an event in shelfrank's own shape, so the consumer reads it whatever shape was posted.
type message struct {
	draft    event.Draft
	index    int    // of its record in the request
	subject  string // the order's id, or else the product's, which chooses the partition
	isOrder  bool
	isUpdate bool
	value    []byte
	rejected string // why it must not be counted
}

func (m *message) setTime(at time.Time) {
	const layout = "2006-01-02T15:04:05.000000000Z07:00" // of one length, so another time cannot pass the size limit
	m.draft.Values[event.OccurredAt] = event.Value{Kind: event.Text, Text: at.UTC().Format(layout)}
	m.value = m.draft.JSON()
}

func (b *batch) read(ctx context.Context, records []string, through *mapping.Mapping, headers mapping.Headers) error {
	reader, events := through.NewReader(), 0
	for index, record := range records {
		reader.ReadJSON(record, headers, func(d *event.Draft, err error) {
			if events++; events > maxEvents || b.bytes > maxMessageBytes {
				return
			}
			if err == nil {
				err = b.accept(ctx, index, d)
			}
			if _, skipped := errors.AsType[*mapping.Skipped](err); skipped {
				b.receipt.Skipped++
			} else if err != nil {
				b.reject(index, b.deadLetter(index, record, d, through != nil), err)
			}
		})
		if events > maxEvents || b.bytes > maxMessageBytes {
			return errTooLarge
		}
	}
	return nil
}

func (b *batch) accept(ctx context.Context, index int, d *event.Draft) error {
	e, err := b.checker.Check(ctx, d, b.checker.Now)
	if err != nil {
		return err
	}
	m := &message{draft: *d, index: index, subject: cmp.Or(e.OrderID, e.ProductID), isOrder: e.OrderID != "", isUpdate: e.Type == event.Updated}
	m.draft.Items, m.draft.Categories, m.draft.Labels = slices.Clone(d.Items), slices.Clone(d.Categories), slices.Clone(d.Labels)
	b.idempotency.identify(m, index, &e)
	m.setTime(e.At)
	if b.bytes += len(m.value); len(m.value) > event.MaxBytes {
		return fmt.Errorf("the event has %d bytes with its time filled in; the limit is %d", len(m.value), event.MaxBytes)
	}
	b.messages = append(b.messages, m)
	b.receipt.Accepted++
	return nil
}

// deadLetter returns what to keep of a rejected event. Each try leaves a dead letter, so a view
// gets the id that it would have had, and replaying them all counts it once.
func (b *batch) deadLetter(index int, record string, d *event.Draft, mapped bool) []byte {
	if d == nil {
		return []byte(record)
	}
	m := &message{draft: *d}
	if kind, unknown := b.checker.Shop.KindOf(d.Values[event.EventType].Text); kind == event.IsSignal || unknown != nil { // it may yet become a signal
		b.idempotency.identify(m, index, &event.Event{Kind: event.IsSignal, ID: d.Values[event.EventID].Text})
	}
	if !mapped && m.draft.Values == d.Values {
		return []byte(record)
	}
	return m.draft.JSON()
}

// reject tells the caller of an event, and sends a copy along for the consumer to keep as a dead letter.
func (b *batch) reject(index int, letter []byte, reason error) {
	b.receipt.Rejected = append(b.receipt.Rejected, rejection{index, reason.Error()})
	letter = letter[:min(len(letter), maxDeadLetterBytes)]
	b.deadLetters, b.bytes = append(b.deadLetters, &message{value: letter, rejected: reason.Error()}), b.bytes+len(letter)
}
