package boards

import (
	"context"
	"errors"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"
)

// ErrBusy means that callers without a key have used up their share of the work for now.
var ErrBusy = errors.New("too many past boards are being computed; try again shortly, or use a key")

const (
	publicQueue    = 64
	publicPatience = 3 * time.Second
)

// gate bounds the boards that are computed at once. Public callers share one turn, which rests
// for as long as it worked, so together they can keep at most half a core busy.
type gate struct{ workers, publicTurn, publicQueue *semaphore.Weighted }

func newGate() *gate {
	return &gate{semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)) + 1), semaphore.NewWeighted(1), semaphore.NewWeighted(publicQueue)}
}

func (g *gate) enter(ctx context.Context, caller Caller) (leave func(), err error) {
	if caller == Trusted {
		if err := g.workers.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		return func() { g.workers.Release(1) }, nil
	}

	if !g.publicQueue.TryAcquire(1) {
		return nil, ErrBusy
	}
	defer g.publicQueue.Release(1)
	ctx, cancel := context.WithTimeout(ctx, publicPatience)
	defer cancel()
	if g.publicTurn.Acquire(ctx, 1) != nil {
		return nil, ErrBusy
	}
	started := time.Now()
	return func() { time.AfterFunc(time.Since(started), func() { g.publicTurn.Release(1) }) }, nil
}
