package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/ops"
)

// smallEventBytes is a size that any usable topic takes.
const smallEventBytes = 1024

var (
	acceptedTrouble = ops.RequestTrouble("send posted events to Kafka")
	rejectedTrouble = ops.RequestTrouble("send rejected events to Kafka")
)

// deliver hands a batch to Kafka. After a 413 Kafka has none of it, and after another error it may have some.
func (a *API) deliver(ctx context.Context, b *batch) error {
	if err := a.deliverAccepted(ctx, b); err != nil {
		if _, callersFault := errors.AsType[*reply.Problem](err); !callersFault {
			acceptedTrouble.Note(ctx, err)
		}
		return err
	}
	if err := a.deliverRejected(ctx, b.deadLetters); err != nil {
		rejectedTrouble.Note(ctx, err)
		// A 503 would make the caller send the accepted events again. The receipt names the rejected ones anyway.
		if b.receipt.Accepted == 0 {
			return err
		}
	}
	return nil
}

func (a *API) deliverAccepted(ctx context.Context, b *batch) error {
	messages := b.messages
	if len(messages) == 0 {
		return nil
	}
	// Only the broker knows the topic's limit, so the largest event goes first, while the request can still be refused whole.
	largest := slices.MaxFunc(messages, func(a, b *message) int { return cmp.Compare(len(a.value), len(b.value)) })
	if len(largest.value) > smallEventBytes {
		tooLarge, err := a.producer.send(ctx, []*message{largest})
		if err != nil {
			return err
		} else if len(tooLarge) > 0 {
			return payloadTooLarge("index %d: %v; no event of this request was taken", largest.index, largest.sizeError())
		}
		// An update is repeated in its place, since the order of a product's updates matters and a repeat does not.
		if !largest.isUpdate || len(messages) == 1 {
			messages = slices.DeleteFunc(slices.Clone(messages), func(m *message) bool { return m == largest })
		}
	}
	// A smaller event can still be too large: it may compress less, or go to the other topic.
	tooLarge, err := a.producer.send(ctx, messages)
	for _, m := range tooLarge {
		b.receipt.Accepted--
		b.reject(m.index, m.value, m.sizeError())
	}
	slices.SortStableFunc(b.receipt.Rejected, func(a, b rejection) int { return cmp.Compare(a.Index, b.Index) })
	return err
}

// deliverRejected cuts each copy of a rejected event until the topic takes it.
func (a *API) deliverRejected(ctx context.Context, deadLetters []*message) (err error) {
	for len(deadLetters) > 0 {
		if deadLetters, err = a.producer.send(ctx, deadLetters); err != nil {
			return err
		}
		for _, m := range deadLetters {
			if len(m.value) <= 1 {
				return errors.New("the topic's max.message.bytes leaves no room for a rejected event")
			}
			m.value = m.value[:len(m.value)/2]
		}
	}
	return nil
}

func (m *message) sizeError() error {
	return fmt.Errorf("the event has %d bytes, which is more than the Kafka topic takes (max.message.bytes)", len(m.value))
}
