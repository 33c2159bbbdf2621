package rankings

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
)

// answerKey is all that an answer depends on, besides the ledger and the clock.
// It is not parsed, so a request that was answered before costs one lookup.
type answerKey struct {
	path, query string
	scope       route.Scope
}

// request is what a loader needs to work out an answer.
type request struct {
	id     string // of the product or the list in the path
	query  string
	caller route.Caller
	state  *mirror.State
	now    time.Time
	stale  time.Duration // how long the ledger has been out of reach, or 0
}

func (req request) audience() boards.Caller { return boards.Caller(req.caller.Can(route.Read)) }

// A loader works out an answer that is not in the cache.
type loader func(context.Context, request) (*answer, error)

func newAnswers() *cache.Cache[answerKey, *answer] {
	return cache.New(cache.Config[answerKey, *answer]{
		MaxWeight:   32 << 20,
		Weigh:       func(q answerKey, a *answer) int { return 1024 + len(q.path) + len(q.query) + len(a.plain.body)*5/4 },
		TTL:         func(a *answer) time.Duration { return boards.Lifetime(a.trailing) },
		Grace:       150 * time.Millisecond,
		LoadTimeout: 30 * time.Second,
	})
}

// staleTimeout is how long a caller waits, while the ledger is out of reach, for an answer that memory alone cannot give.
const staleTimeout = 300 * time.Millisecond

var loadTrouble = ops.RequestTrouble("load answers")

// cached answers from memory for as long as the ledger stands still.
func (a *API) cached(build loader) route.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		state, now := a.boards.Mirror.State(), a.boards.Mirror.Ledger.Now()
		if state == nil {
			return reply.ErrStarting
		}
		caller := route.CallerOf(r)
		key := answerKey{r.URL.Path, r.URL.RawQuery, caller.Scope}
		// "Today", "this hour" and the time that the public is told all move on at the start of a minute.
		version := state.Sequence + boards.PublicTime(now).Unix()
		stale := a.boards.Mirror.Staleness()
		if stale > 0 {
			version = -now.Unix()
		}

		found, hit := a.answers.Peek(key, version)
		if !hit {
			var err error
			req := request{id: cmp.Or(r.PathValue("id"), r.PathValue("name")), query: key.query, caller: caller, state: state, now: now, stale: stale}
			if found, stale, err = a.load(r.Context(), key, version, req, build); err != nil {
				return err
			}
		}
		found.write(w, r, caller, stale)
		return nil
	}
}

// load falls back on the last answer to the same request when the ledger fails, and returns the age of what it gives.
func (a *API) load(ctx context.Context, key answerKey, version int64, req request, build loader) (*answer, time.Duration, error) {
	if req.stale > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, staleTimeout)
		defer cancel()
	}
	found, err := a.answers.Get(ctx, key, version, func(ctx context.Context) (*answer, error) {
		found, err := build(boards.Metered(ctx), req)
		if errors.Is(err, boards.ErrBusy) {
			return nil, reply.Unavailable(boards.ErrBusy.Error())
		}
		// It is noted here because every caller may have left with an older answer by now.
		if isFailure(err) {
			loadTrouble.Note(ctx, err)
		}
		return found, err
	})
	if !isFailure(err) {
		return found, req.stale, err
	}
	if last, loaded, kept := a.answers.Last(key); kept {
		return last, max(time.Since(loaded), req.stale, time.Second), nil
	}
	return nil, 0, err
}

// isFailure reports whether err is a fault of the service, and not an answer that is meant for the caller.
func isFailure(err error) bool {
	_, isProblem := errors.AsType[*reply.Problem](err)
	return err != nil && !isProblem
}
