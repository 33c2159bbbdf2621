package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/event"
)

const (
	maxIdempotencyKeyBytes = 255
	// arrivalsKept is how long a retry of events without a time is known for one.
	arrivalsKept = 24 * time.Hour
	redisTimeout = 2 * time.Second
)

// idempotencyKey names the request among all callers' requests, or is empty.
func idempotencyKey(r *http.Request) (string, error) {
	given := r.Header["Idempotency-Key"]
	if len(given) == 0 {
		return "", nil
	}
	if len(given) > 1 || given[0] == "" || len(given[0]) > maxIdempotencyKeyBytes {
		return "", reply.BadRequest("Idempotency-Key must be given once, with 1 to %d bytes", maxIdempotencyKeyBytes)
	}
	return route.CallerOf(r).KeyID + "\n" + given[0], nil
}

// makeRepeatable makes every try of a request send the very same events, of which the ledger
// counts each once. No record is kept of what was sent, so a try can be cut off anywhere.
//
// A view is told from its repeat by its id, and gets one. The other types are told by their
// time, so those without one get that of the first try. Both are derived from the content too:
// a key that is reused for other events loses none of them.
func (a *API) makeRepeatable(ctx context.Context, key string, messages []message, arrived time.Time) error {
	request := sha256.New()
	var timeless []*message
	for i := range messages {
		m := &messages[i]
		content := m.Event
		if m.At.Equal(arrived) {
			content.At = time.Time{}
		}
		needsID, needsTime := m.Type == event.Viewed && m.ID == "", m.Type != event.Viewed && content.At.IsZero()
		if !needsID && !needsTime {
			continue
		}
		digest := sha256.Sum256(fmt.Appendf(nil, "%s\n%d\n%s", key, m.index, encode(content)))
		if needsID {
			m.ID = "http-" + hex.EncodeToString(digest[:16])
		} else {
			request.Write(digest[:])
			timeless = append(timeless, m)
		}
	}
	if len(timeless) == 0 {
		return nil
	}
	first, err := a.firstArrival(ctx, request.Sum(nil)[:16], arrived)
	for _, m := range timeless {
		m.At = first
	}
	return err
}

func (a *API) firstArrival(ctx context.Context, request []byte, arrived time.Time) (time.Time, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	name := a.config.Prefix + "arrival:" + hex.EncodeToString(request)
	first, err := a.config.Redis.Do(ctx, "set", name, arrived.UnixNano(), "nx", "get", "px", arrivalsKept.Milliseconds()).Int64()
	switch {
	case errors.Is(err, redis.Nil):
		return arrived, nil
	case err != nil:
		return arrived, fmt.Errorf("note the arrival of an Idempotency-Key: %w", err)
	}
	return time.Unix(0, first), nil
}
