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

// idempotency makes every try of a request with an Idempotency-Key send the very same events, of which
// the ledger counts each once. No record is kept of what was sent, so a try can be cut off anywhere.
//
// The ledger recognises a repeated view by its id, so a view gets one. It recognises the other types by their
// time, so those without one get that of the first try.
// Both also depend on the content, so a key that is reused for other events loses none of them.
type idempotency struct {
	key string // empty without an Idempotency-Key

	// A mapping can make several events of one record, and they may be alike.
	record, ordinal int

	withoutTime map[string]*message // by digest
	// timeMatters says that one of them must not be sent with a later time than on its first try.
	timeMatters bool
}

func newIdempotency(r *http.Request) (idempotency, error) {
	given := r.Header["Idempotency-Key"]
	if len(given) == 0 {
		return idempotency{}, nil
	}
	if len(given) > 1 || given[0] == "" || len(given[0]) > maxIdempotencyKeyBytes {
		return idempotency{}, reply.BadRequest("Idempotency-Key must be given once, with 1 to %d bytes", maxIdempotencyKeyBytes)
	}
	return idempotency{key: route.CallerOf(r).KeyID + "\n" + given[0], withoutTime: map[string]*message{}}, nil
}

// identify gives a view its id, or notes that an event needs the time of the first try. The draft must still be as it was posted.
func (r *idempotency) identify(m *message, record int, e *event.Event) {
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
	r.withoutTime[string(digest[:16])] = m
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
