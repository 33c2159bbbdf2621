package ingest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

const (
	maxIdempotencyKeyBytes = 255
	// arrivalsKept is how long a retry of events without a time is known for one.
	arrivalsKept = 24 * time.Hour
	redisTimeout = 2 * time.Second
)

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

	timeless []*message
	digests  []byte // of the timeless messages
	// mayReturn says that one of them may be a return, which alone would count again with a later time.
	mayReturn bool
}

func newRepeat(r *http.Request) (repeat, error) {
	given := r.Header["Idempotency-Key"]
	if len(given) == 0 {
		return repeat{}, nil
	}
	if len(given) > 1 || given[0] == "" || len(given[0]) > maxIdempotencyKeyBytes {
		return repeat{}, reply.BadRequest("Idempotency-Key must be given once, with 1 to %d bytes", maxIdempotencyKeyBytes)
	}
	return repeat{key: route.CallerOf(r).KeyID + "\n" + given[0]}, nil
}

// identify takes a message whose draft is still as it was posted.
func (r *repeat) identify(m *message, record int, e *event.Event) {
	needsID := e.Type == event.Viewed && e.ID == ""
	needsTime := e.Type != event.Viewed && m.draft.Values[event.OccurredAt].Blank()
	if r.key == "" || !needsID && !needsTime {
		return
	}
	if record != r.record {
		r.record, r.ordinal = record, 0
	}
	r.ordinal++
	digest := sha256.Sum256(fmt.Appendf(nil, "%s\n%d.%d\n%s", r.key, record, r.ordinal, mapping.OwnShape(&m.draft)))
	if needsID {
		m.draft.Values[event.EventID] = event.Value{Kind: event.Text, Text: fmt.Sprintf("http-%x", digest[:16])}
		return
	}
	r.timeless, r.digests = append(r.timeless, m), append(r.digests, digest[:]...)
	r.mayReturn = r.mayReturn || e.Type == event.Ordered && slices.ContainsFunc(e.Items, func(item event.Item) bool { return item.Quantity < 1 })
}

// keepFirstArrival notes when the timeless messages arrived, or gives them the time that an earlier try noted.
// Without Redis they keep the time of this try, unless that could count one twice.
func (r *repeat) keepFirstArrival(ctx context.Context, rdb redis.UniversalClient, prefix string, arrived time.Time) error {
	if len(r.timeless) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	request := sha256.Sum256(r.digests)
	name := fmt.Sprintf("%sarrival:%x", prefix, request[:16])
	first, err := rdb.Do(ctx, "set", name, arrived.UnixNano(), "nx", "get", "px", arrivalsKept.Milliseconds()).Int64()
	if errors.Is(err, redis.Nil) || err != nil && !r.mayReturn {
		return nil
	} else if err != nil {
		return fmt.Errorf("note the arrival of an Idempotency-Key: %w", err)
	}
	for _, m := range r.timeless {
		m.setTime(time.Unix(0, first))
	}
	return nil
}
