package boards

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrBusy means that callers without a key have used up their share of the work for now.
var ErrBusy = errors.New("too many boards are being computed; try again shortly, or use a key")

const (
	laneQueue   = 256
	laneTimeout = 3 * time.Second
	// laneShare is how many times longer than its work a lane takes over it, once it has used up laneCredit.
	laneShare  = 4
	laneCredit = 3 * time.Second
	// requestWork is how much work one request without a key may start. What it has worked out stays, so trying again gets further.
	requestWork = 3 * time.Second
)

// gate bounds the boards that are worked out from all their products at once.
// Callers without a key have two lanes, each of which keeps at most a quarter of a core busy.
type gate struct {
	workers          *semaphore.Weighted
	current, archive *lane
}

// lane lets one caller work at a time.
type lane struct {
	turn, queue *semaphore.Weighted
	paidUntil   time.Time // when the work so far will have been rested for; guarded by turn
}

func newGate() *gate {
	newLane := func() *lane { return &lane{turn: semaphore.NewWeighted(1), queue: semaphore.NewWeighted(laneQueue)} }
	return &gate{semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)) + 1), newLane(), newLane()}
}

type meterKey struct{}

// Metered returns the context of one request, which bounds the work that is done for it without a key.
func Metered(ctx context.Context) context.Context {
	return context.WithValue(ctx, meterKey{}, new(atomic.Int64))
}

// enter waits for a turn in a lane. A caller with a key has none.
func (g *gate) enter(ctx context.Context, l *lane) (leave func(), err error) {
	if l == nil {
		if err := g.workers.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		return func() { g.workers.Release(1) }, nil
	}

	spent, isMetered := ctx.Value(meterKey{}).(*atomic.Int64)
	if !isMetered {
		spent = new(atomic.Int64)
	}
	if spent.Load() >= int64(requestWork) || !l.queue.TryAcquire(1) {
		return nil, ErrBusy
	}
	defer l.queue.Release(1)
	ctx, cancel := context.WithTimeout(ctx, laneTimeout)
	defer cancel()
	if l.turn.Acquire(ctx, 1) != nil {
		return nil, ErrBusy
	}
	started := time.Now()
	return func() {
		worked := time.Since(started)
		spent.Add(int64(worked))
		if l.paidUntil.Before(started) {
			l.paidUntil = started
		}
		l.paidUntil = l.paidUntil.Add(laneShare * worked)
		time.AfterFunc(time.Until(l.paidUntil)-laneShare*laneCredit, func() { l.turn.Release(1) })
	}, nil
}
