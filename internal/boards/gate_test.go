package boards

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const work = 100 * time.Millisecond

func TestCallersWithoutAKeyKeepAQuarterOfACoreBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const lasting = 10 * time.Minute
		var (
			g               = newGate()
			callers         sync.WaitGroup
			served, refused atomic.Int64
			started         = time.Now()
		)
		for range 2 * laneQueue {
			callers.Go(func() {
				for time.Since(started) < lasting {
					leave, err := g.enter(t.Context(), g.archive)
					if time.Sleep(work); err == nil {
						served.Add(1)
						leave()
					} else if refused.Add(1); !errors.Is(err, ErrBusy) {
						t.Error(err)
					} else {
						time.Sleep(10 * time.Second)
					}
				}
			})
		}
		synctest.Wait()
		for _, other := range []*lane{nil, g.current} {
			leave, err := g.enter(t.Context(), other)
			if err != nil || time.Since(started) > 0 {
				t.Fatalf("a caller with a key, or for a current board, waited %s: %v", time.Since(started), err)
			}
			leave()
		}
		callers.Wait()
		if busy := time.Duration(served.Load()) * work; busy < lasting/5 || busy > lasting/4+2*laneCredit || refused.Load() == 0 {
			t.Errorf("they worked for %s of %s, and %d were refused", busy, lasting, refused.Load())
		}
	})
}

func TestOneRequestWithoutAKeyStopsAfterItsShareOfWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, ctx, started := newGate(), Metered(t.Context()), time.Now()
		for leave, err := g.enter(ctx, g.current); err == nil; leave, err = g.enter(ctx, g.current) {
			time.Sleep(work)
			leave()
		}
		if _, err := g.enter(Metered(t.Context()), g.current); err != nil || time.Since(started) != requestWork {
			t.Errorf("it worked for %s, and the next request got %v", time.Since(started), err)
		}
	})
}
