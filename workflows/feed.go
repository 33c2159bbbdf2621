package workflows

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// FeedInput is the input of SyncFeed.
type FeedInput struct {
	Feed string `json:"feed"`
	// Full sends every value, and not only those that changed.
	Full bool `json:"full,omitempty"`
	// Attempts ends the run after so many failures. Without it, a run tries for an hour, and the next one goes on.
	Attempts int32 `json:"attempts,omitempty"`
}

// FeedSync is the input of SendFeed.
type FeedSync struct {
	FeedInput
	// Schedule is the one that started the run, if any.
	Schedule string `json:"schedule,omitempty"`
}

// FeedSchedule returns the id of a feed's schedule, without the namespace.
func FeedSchedule(feed string) string { return "feed-" + feed }

// FeedQueue returns the queue of the feeds' activities. They wait for other people's servers, so they must not take a build's place.
func FeedQueue(taskQueue string) string { return taskQueue + "-feeds" }

// SyncFeed sends a feed's destination what it lacks.
func SyncFeed(ctx workflow.Context, in FeedInput) (Outcome, error) {
	ctx = workflow.WithTaskQueue(ctx, FeedQueue(workflow.GetInfo(ctx).TaskQueueName))
	return recorded(ctx, func() (outcome Outcome, err error) {
		if in.Feed == "" {
			return outcome, temporal.NewNonRetryableApplicationError(`the input must look like {"feed":"search"}`, BadInput, nil)
		}
		schedule, _ := workflow.GetTypedSearchAttributes(ctx).GetKeyword(temporal.NewSearchAttributeKeyKeyword("TemporalScheduledById"))
		err = retries{within: time.Hour, attempts: max(in.Attempts, 0)}.step(ctx, "Send the feed "+in.Feed, sendFeed, FeedSync{in, schedule}).Get(ctx, &outcome)
		return outcome, err
	})
}
