package activities

import (
	"context"
	"errors"
	"strings"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/workflows"
)

// SendFeed sends a feed's destination what it lacks. A retry goes on after the last batch that was applied.
func (a *Activities) SendFeed(ctx context.Context, in workflows.FeedSync) (_ workflows.Outcome, err error) {
	var result feeds.Result
	err = a.firstStep(ctx, "feed "+in.Feed, "send", func(ctx context.Context, step *runs.Step) (err error) {
		result, err = feeds.Syncer{Mirror: a.Mirror, Kafka: a.Kafka}.Sync(ctx, in.Feed, runID(ctx), in.Full)
		step.RowsRead, step.RowsWritten = int64(result.Listed), int64(result.Applied)
		return err
	})
	switch {
	case errors.Is(err, feeds.ErrNoSuchFeed) && strings.HasSuffix(in.Schedule, workflows.FeedSchedule(in.Feed)):
		// The feed was removed while Temporal was out of reach, or just as a worker was making its schedule.
		return outcome("The feed has been removed, and so has its schedule"), schedules.Delete(ctx, activity.GetClient(ctx), in.Schedule)
	case errors.Is(err, feeds.ErrNoSuchFeed):
		err = temporal.NewNonRetryableApplicationError(err.Error(), workflows.BadInput, nil)
	case errors.Is(err, feeds.ErrRefused):
		err = temporal.NewNonRetryableApplicationError(err.Error(), workflows.Refused, nil)
	}
	return outcome("%s", result), err
}
