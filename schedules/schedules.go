// Package schedules defines when the workflows run, and keeps those schedules in place.
package schedules

import (
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/workflows"
)

// Schedule is one recurring workflow.
type Schedule struct {
	ID       string // without the namespace
	Workflow string
	Summary  string
	Input    []any
	// Either DailyAt, a time of day in shop time, or Every.
	DailyAt, Every time.Duration
}

// All lists the schedules of every shop. Each feed has one more.
var All = []Schedule{
	{ID: "weekly-ranking", Workflow: workflows.WeeklyRankingType, Summary: "Build the week that ended the day before", DailyAt: ranking.Weekly.Rule().NightlyAt},
	{ID: "monthly-ranking", Workflow: workflows.MonthlyRankingType, Summary: "Build the month of the day before", DailyAt: ranking.Monthly.Rule().NightlyAt},
	{ID: "carry-over", Workflow: workflows.CarryOverType, Summary: "Open the next day's live board", DailyAt: 23*time.Hour + 50*time.Minute},
	{ID: "refresh-rankings", Workflow: workflows.RefreshRankingsType, Summary: "Build the stale and missing boards", Every: 5 * time.Minute},
	{ID: "fold-lists", Workflow: workflows.FoldListsType, Summary: "Fold the closed days of the lists", Every: 5 * time.Minute},
	{ID: "retention", Workflow: workflows.RetentionType, Summary: "Prune working state", DailyAt: 4*time.Hour + 30*time.Minute},
}

// leastCatchup is the shortest window that Temporal takes.
const leastCatchup = 10 * time.Second

// definition is the part of a schedule that a worker writes.
type definition struct {
	spec   *client.ScheduleSpec
	policy *client.SchedulePolicies
	action *client.ScheduleWorkflowAction
}

func (s Schedule) definition(namespace workflows.Namespace, calendar ranking.Calendar) definition {
	d := definition{
		spec:   &client.ScheduleSpec{TimeZoneName: calendar.Zone.String()},
		action: &client.ScheduleWorkflowAction{ID: namespace.Name(s.ID), Workflow: s.Workflow, Args: s.Input, TaskQueue: namespace.TaskQueue(), StaticSummary: s.Summary},
	}
	if s.Every > 0 {
		// One run does the work of all those that were missed.
		d.spec.Intervals = []client.ScheduleIntervalSpec{{Every: s.Every}}
		d.policy = &client.SchedulePolicies{Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: max(s.Every, leastCatchup)}
		return d
	}
	// Each daily slot is another date, so none is skipped. What Temporal itself misses, or daylight saving
	// skips, is mended without it: RefreshRankings builds the board and the consumers open the day.
	d.spec.Calendars = []client.ScheduleCalendarSpec{daily(int(s.DailyAt/time.Hour), int(s.DailyAt%time.Hour/time.Minute))}
	d.policy = &client.SchedulePolicies{Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL, CatchupWindow: 12 * time.Hour}
	return d
}

// daily spells out every field as Temporal stores it, so that the two can be compared.
func daily(hour, minute int) client.ScheduleCalendarSpec {
	between := func(first, last int) []client.ScheduleRange {
		return []client.ScheduleRange{{Start: first, End: last, Step: 1}}
	}
	return client.ScheduleCalendarSpec{
		Second: between(0, 0), Minute: between(minute, minute), Hour: between(hour, hour),
		DayOfMonth: between(1, 31), Month: between(1, 12), DayOfWeek: between(0, 6),
	}
}
