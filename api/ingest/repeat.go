package ingest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/event"
)

const maxIdempotencyKeyBytes = 255

// repeat makes every try of a request with an Idempotency-Key send the very same events, of which
// the ledger counts each once. No record is kept of what was sent, so a try can be cut off anywhere.
//
// A view is told from its repeat by its id, and gets one. The other types are told by their
// time, so those without one get that of the first try. Both are derived from the content too:
// a key that is reused for other events loses none of them.
type repeat struct {
	key string // empty without an Idempotency-Key

	// A mapping can make several events of one record, and they may be alike.
	record, ordinal int

	timeless map[string]*message // those without a time, by digest
	// timeMatters says that one of them must not be sent with a later time than on its first try.
	timeMatters bool
}

func newRepeat(r *http.Request) (repeat, error) {
	given := r.Header["Idempotency-Key"]
	if len(given) == 0 {
		return repeat{}, nil
	}
	if len(given) > 1 || given[0] == "" || len(given[0]) > maxIdempotencyKeyBytes {
		return repeat{}, reply.BadRequest("Idempotency-Key must be given once, with 1 to %d bytes", maxIdempotencyKeyBytes)
	}
	return repeat{key: route.CallerOf(r).KeyID + "\n" + given[0], timeless: map[string]*message{}}, nil
}

// identify takes a message whose draft is still as it was posted.
func (r *repeat) identify(m *message, record int, e *event.Event) {
	needsID := e.Kind == event.IsSignal && e.ID == ""
	needsTime := e.Kind != event.IsSignal && m.draft.Values[event.OccurredAt].Blank()
	if r.key == "" || !needsID && !needsTime {
		return
	}
	if record != r.record {
		r.record, r.ordinal = record, 0
	}
	r.ordinal++
	digest := sha256.Sum256(fmt.Appendf(nil, "%s\n%d.%d\n%s", r.key, record, r.ordinal, m.draft.JSON()))
	if needsID {
		m.draft.Values[event.EventID] = event.Value{Kind: event.Text, Text: fmt.Sprintf("http-%x", digest[:16])}
		return
	}
	r.timeless[string(digest[:16])] = m
	r.timeMatters = r.timeMatters || timeMatters(e)
}

// timeMatters reports whether e, repeated with a later time, could change the ledger. A return would count
// again, and a like, a cancel or an update would overrule one that came between. Sales and refunds are known by their ids.
func timeMatters(e *event.Event) bool {
	if e.Kind == event.IsOrder {
		return slices.ContainsFunc(e.Items, func(item event.Item) bool { return item.Quantity < 1 })
	}
	return e.Kind != event.IsRefund
}
