package health

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/workflows"
)

// Feed is the state of a feed. It holds no secret and no webhook's path.
type Feed struct {
	Name        string    `json:"name"`
	Destination string    `json:"destination"`
	SyncedAt    time.Time `json:"syncedAt,omitzero"`
	Overdue     Seconds   `json:"overdueSeconds"`  // since its next sync was due
	Error       string    `json:"error,omitempty"` // of its last attempt

	state FeedState
}

// longestOverdue leaves time for sending a large catalog again.
const longestOverdue Seconds = 15 * 60

func (c Checker) feeds(ctx context.Context) (part []Feed, err error) {
	all, err := feeds.Store{Pool: c.Ledger.Pool()}.List(ctx)
	for _, f := range all {
		part = append(part, Feed{f.Name, f.Destination(), f.SyncedAt, Seconds(f.OverdueSeconds), f.Error, StateOfFeed(f)})
	}
	return part, err
}

func (c Checker) feedSchedules(ctx context.Context) ([]Schedule, error) {
	all, _ := c.feeds(ctx) // the ledger's part reports that PostgreSQL is down
	found := make([]Schedule, len(all))
	var calls errgroup.Group
	for i, f := range all {
		calls.Go(func() (err error) {
			found[i], err = c.schedule(ctx, c.Namespace.Name(workflows.FeedSchedule(f.Name)))
			return err
		})
	}
	return found, calls.Wait()
}

func addFeedProblems(p *problems, all []Feed) {
	for _, f := range all {
		p.addIf(f.state == FeedFailing, "the feed %s is failing: %s", f.Name, f.Error)
		p.addIf(f.state == FeedOverdue, "the feed %s has been due for %s", f.Name, f.Overdue)
	}
}
