package live

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestABoardThatCannotBeProjectedHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	hour := ranking.Hourly.At(r.ledger.Calendar, r.now)
	hourShows := func(want string) bool {
		entries, _, err := r.store.Top(r.Context(), hour, 1)
		return err == nil && len(entries) == 1 && ranking.Show(entries[0].Value) == want
	}
	// Today's board is projected first, and another program has taken its key.
	cursorKey := r.store.keys(r.board)[1]
	r.must(r.store.redis.Set(r.Context(), cursorKey, "not a hash", 0).Err())
	r.view("shoe")
	if err := r.projector().ProjectRecent(r.Context(), r.now); err == nil || !strings.Contains(err.Error(), "day:") || !hourShows("0.1") {
		t.Fatalf("want the hour projected and an error that names the day, got %v", err)
	}

	ctx, stop := context.WithCancel(r.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { r.projector().Run(ctx) })
	testenv.Eventually(t, "the failure is counted", func() bool { return testenv.TaskFailures(t, "write live boards") > 0 })
	r.view("shoe")
	testenv.Eventually(t, "the hour follows", func() bool { return hourShows("0.2") })

	r.must(r.store.redis.Del(r.Context(), cursorKey).Err())
	testenv.Eventually(t, "the day is projected", func() bool {
		_, _, err := r.store.Top(r.Context(), r.board, 1)
		return err == nil
	})
	r.wantBoard("shoe 0.2")
}
