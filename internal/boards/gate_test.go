package boards

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestCallersWithoutAKeyShareOneTurnThatRestsHalfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const work = 100 * time.Millisecond
		var (
			g                     = newGate()
			callers               sync.WaitGroup
			served, refusedAtOnce atomic.Int64
			started               = time.Now()
		)
		for range 1000 {
			callers.Go(func() {
				leave, err := g.enter(t.Context(), Public)
				switch {
				case err == nil:
					time.Sleep(work)
					served.Add(1)
					leave()
				case !errors.Is(err, ErrBusy):
					t.Error(err)
				case time.Since(started) == 0:
					refusedAtOnce.Add(1)
				}
			})
		}
		synctest.Wait()
		leave, err := g.enter(t.Context(), Trusted)
		if err != nil || time.Since(started) > 0 {
			t.Fatalf("a caller with a key waited %s: %v", time.Since(started), err)
		}
		leave()
		callers.Wait()

		if busy := time.Duration(served.Load()) * work; busy < publicPatience/2 || busy > publicPatience/2+work {
			t.Errorf("they worked for %s of %s", busy, publicPatience)
		}
		if refused := refusedAtOnce.Load(); refused < 1000-publicQueue-1 {
			t.Errorf("only %d were refused at once", refused)
		}
	})
}
