package schedules

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/workflows"
)

// OfFeed returns a feed's schedule.
func OfFeed(name string, every time.Duration) Schedule {
	return Schedule{
		ID: workflows.FeedSchedule(name), Workflow: workflows.SyncFeedType, Summary: "Send what changed to the feed " + name,
		Every: every, Input: []any{workflows.FeedInput{Feed: name}},
	}
}

// Replace creates a schedule, in place of any that an earlier feed of that name has left.
func (k *Keeper) Replace(ctx context.Context, s Schedule) error {
	id := k.Namespace.Name(s.ID)
	if err := Delete(ctx, k.Temporal, id); err != nil {
		return err
	}
	return k.ensure(ctx, s)
}

// Delete deletes a schedule, if it exists.
func Delete(ctx context.Context, temporal client.Client, id string) error {
	err := temporal.ScheduleClient().GetHandle(ctx, id).Delete(ctx)
	if _, missing := errors.AsType[*serviceerror.NotFound](err); missing {
		return nil
	}
	return err
}
