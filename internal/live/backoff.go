package live

import (
	"errors"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// backlogPause leaves the cores to booking while a backlog drains, when every pass would write most of the same
// products again. Meanwhile the API reads the ledger. A pass that is shorter than the usual pause adds none.
type backlogPause struct {
	until, moved time.Time
	version      ledger.Version
}

// notePass starts a pause that grows with the time that a pass took.
func (r *backlogPause) notePass(took time.Duration) {
	r.until = time.Now().Add(min(20*(took-projectPause), 2*time.Second))
}

// isPausing reports whether to skip a pass. A pause ends early once the ledger stands still.
func (r *backlogPause) isPausing(head ledger.Version) bool {
	if head != r.version {
		r.version, r.moved = head, time.Now()
	}
	return time.Now().Before(r.until) && time.Since(r.moved) < 250*time.Millisecond
}

// A board that failed is tried again after a delay between these two, while the others go on.
const (
	minRetryDelay = time.Second
	maxRetryDelay = 30 * time.Second
)

// failures are the boards whose last projection failed.
type failures map[ranking.Timeframe]failure

type failure struct {
	err     error
	retryAt time.Time
}

// note records an attempt. A board that is slow to fail waits longer, to leave the others most of the time.
func (f failures) note(board ranking.Timeframe, started time.Time, err error) {
	if err == nil {
		delete(f, board)
		return
	}
	delay := min(max(minRetryDelay, 9*time.Since(started)), maxRetryDelay)
	f[board] = failure{fmt.Errorf("%s: %w", boardName(board), err), time.Now().Add(delay)}
}

func (f failures) err() error {
	var all []error
	for _, failure := range f {
		all = append(all, failure.err)
	}
	return errors.Join(all...)
}
