// Package schedules defines when the workflows run, and keeps those schedules in place.
package schedules

import (
	"context"
	"errors"
	"fmt"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/workflows"
)

// Schedule is one recurring workflow.
type Schedule struct {
	ID       string // without the namespace
	Workflow string
	Summary  string
	// Either DailyAt, a time of day in shop time, or Every.
	DailyAt, Every time.Duration
}

// All lists the schedules.
var All = []Schedule{
	{ID: "weekly-ranking", Workflow: workflows.WeeklyRankingType, Summary: "Build the week that ended the day before", DailyAt: ranking.Weekly.NightlyAt()},
	{ID: "monthly-ranking", Workflow: workflows.MonthlyRankingType, Summary: "Build the month of the day before", DailyAt: ranking.Monthly.NightlyAt()},
	{ID: "carry-over", Workflow: workflows.CarryOverType, Summary: "Open the next day's live board", DailyAt: 23*time.Hour + 50*time.Minute},
	{ID: "refresh-rankings", Workflow: workflows.RefreshRankingsType, Summary: "Build the stale and missing boards", Every: 5 * time.Minute},
	{ID: "retention", Workflow: workflows.RetentionType, Summary: "Prune working state", DailyAt: 4*time.Hour + 30*time.Minute},
}

// Keeper keeps one shop's schedules in place.
type Keeper struct {
	Temporal  client.Client
	Namespace workflows.Namespace
	Calendar  ranking.Calendar

	updated bool
}

// Ensure creates the schedules that are missing. Its first success also brings the others up to
// date with this version's definitions. A paused schedule stays paused.
func (k *Keeper) Ensure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, s := range All {
		options := k.options(s)
		_, err := k.Temporal.ScheduleClient().Create(ctx, options)
		if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
			if err = nil; !k.updated {
				err = k.update(ctx, options)
			}
		}
		if err != nil {
			return fmt.Errorf("schedule %s: %w", options.ID, err)
		}
	}
	k.updated = true
	return nil
}

func (k *Keeper) update(ctx context.Context, options client.ScheduleOptions) error {
	return k.Temporal.ScheduleClient().GetHandle(ctx, options.ID).Update(ctx, client.ScheduleUpdateOptions{
		DoUpdate: func(current client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			return &client.ScheduleUpdate{Schedule: &client.Schedule{
				Action: options.Action,
				Spec:   &options.Spec,
				Policy: &client.SchedulePolicies{Overlap: options.Overlap, CatchupWindow: options.CatchupWindow},
				State:  current.Description.Schedule.State, // an update replaces it, paused flag and all
			}}, nil
		},
	})
}

func (k *Keeper) options(s Schedule) client.ScheduleOptions {
	options := client.ScheduleOptions{
		ID:     k.Namespace.Name(s.ID),
		Action: &client.ScheduleWorkflowAction{ID: k.Namespace.Name(s.ID), Workflow: s.Workflow, TaskQueue: k.Namespace.TaskQueue(), StaticSummary: s.Summary},
		Spec:   client.ScheduleSpec{TimeZoneName: k.Calendar.Zone.String()},
	}
	if s.Every > 0 {
		// One refresh does the work of all those that were missed.
		options.Spec.Intervals = []client.ScheduleIntervalSpec{{Every: s.Every}}
		options.Overlap, options.CatchupWindow = enums.SCHEDULE_OVERLAP_POLICY_SKIP, s.Every
		return options
	}
	// Each daily slot is another date, so none is skipped. What Temporal itself misses, or daylight saving
	// skips, is mended without it: RefreshRankings builds the board and the consumers open the day.
	options.Spec.Calendars = []client.ScheduleCalendarSpec{{
		Hour:   []client.ScheduleRange{{Start: int(s.DailyAt / time.Hour)}},
		Minute: []client.ScheduleRange{{Start: int(s.DailyAt % time.Hour / time.Minute)}},
	}}
	options.Overlap, options.CatchupWindow = enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL, 12*time.Hour
	return options
}
