package cache

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// slowly returns a load that takes a second of the test's own clock, and answers with how many loads had begun by then.
func slowly(loads *atomic.Int64) func(context.Context) (int64, error) {
	return func(ctx context.Context) (int64, error) {
		number := loads.Add(1)
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-time.After(time.Second):
			return number, nil
		}
	}
}

type testCache struct {
	*Cache[string, int64]
	t     *testing.T
	loads atomic.Int64
}

func run(t *testing.T, config Config[string, int64], test func(*testCache)) {
	config.MaxWeight = 10
	synctest.Test(t, func(t *testing.T) { test(&testCache{Cache: New(config), t: t}) })
}

func (c *testCache) expect(version, want int64) {
	c.t.Helper()
	if got, err := c.Get(c.t.Context(), "key", version, slowly(&c.loads)); got != want || err != nil {
		c.t.Errorf("version %d: got load %d, %v; want load %d", version, got, err, want)
	}
}

func TestAHundredCallersShareALoadThatTheFirstGivesUpOn(t *testing.T) {
	run(t, Config[string, int64]{}, func(c *testCache) {
		var callers sync.WaitGroup
		impatient, cancel := context.WithCancel(c.t.Context())
		callers.Go(func() {
			if _, err := c.Get(impatient, "key", 1, slowly(&c.loads)); !errors.Is(err, context.Canceled) {
				c.t.Errorf("the first caller got %v", err)
			}
		})
		synctest.Wait()
		for range 99 {
			callers.Go(func() { c.expect(1, 1) })
		}
		synctest.Wait()
		cancel()
		callers.Wait()
		if loads := c.loads.Load(); loads != 1 {
			c.t.Errorf("%d loads", loads)
		}
	})
}

func TestFailuresAreNotRemembered(t *testing.T) {
	run(t, Config[string, int64]{}, func(c *testCache) {
		for name, load := range map[string]func(context.Context) (int64, error){
			"an error":  func(context.Context) (int64, error) { return 7, errors.New("down") },
			"a panic":   func(context.Context) (int64, error) { panic("broken") },
			"a timeout": func(ctx context.Context) (int64, error) { <-ctx.Done(); return 7, ctx.Err() },
		} {
			if _, err := c.Get(c.t.Context(), "key", 1, load); err == nil {
				c.t.Errorf("%s gave no error", name)
			}
		}
		c.expect(1, 1)
	})
}

func TestALoadFromBeforeAChangeDoesNotAnswerForTheNewVersion(t *testing.T) {
	run(t, Config[string, int64]{}, func(c *testCache) {
		go c.expect(1, 1)
		synctest.Wait()
		c.expect(2, 2)
		c.expect(2, 2)
	})
}

func TestGraceServesTheOldVersionOnlyBriefly(t *testing.T) {
	run(t, Config[string, int64]{Grace: 1500 * time.Millisecond}, func(c *testCache) {
		c.expect(1, 1)
		c.expect(2, 1)
		time.Sleep(600 * time.Millisecond)
		c.expect(2, 2)
	})
}

func TestAnExpiredEntryIsLoadedAgainButKeptAsTheLast(t *testing.T) {
	run(t, Config[string, int64]{TTL: func(int64) time.Duration { return time.Minute }}, func(c *testCache) {
		c.expect(1, 1)
		time.Sleep(58 * time.Second)
		c.expect(1, 1)
		time.Sleep(2 * time.Second)
		if last, _, found := c.Last("key"); last != 1 || !found {
			c.t.Errorf("the last value is %d, %t", last, found)
		}
		c.expect(1, 2)
	})
}

func TestWeightIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(Config[int, int]{MaxWeight: 100, Weigh: func(_, value int) int { return value }})
		for key := range 100 {
			c.Put(key, 0, 10)
			synctest.Wait() // eviction runs in the background
		}
		kept := 0
		for key := range 100 {
			if _, found := c.Peek(key, 0); found {
				kept++
			}
		}
		if kept < 1 || kept > 10 {
			t.Errorf("%d entries are kept, want up to 10", kept)
		}
	})
}
