package runs

import (
	"context"
	"time"

	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/workflows"
)

// feedRunsKept is short because every feed adds a run a minute.
const feedRunsKept = 7 * 24 * time.Hour

// PruneFeedRuns deletes the records of the feeds' successful runs after a week.
func (s Store) PruneFeedRuns(ctx context.Context) (deleted int64, err error) {
	const expired = `started_at < now() - $1::interval and status = 'done' and workflow = '` + workflows.SyncFeedType + `'`
	return postgres.DeleteInBatches(ctx, s.Pool, "runs", expired, feedRunsKept)
}
