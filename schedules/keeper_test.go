package schedules_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
	"github.com/shelfrank/shelfrank/schedules"
)

// The first release wrote no fingerprint, so a worker knows its schedules only by their matching today's
// definitions. If a changed definition fails this test, teach the keeper the one below.
func TestALaterDefinitionReachesOnlyTheSchedulesThatNobodyEdited(t *testing.T) {
	s := ts.New(t, "Asia/Seoul")
	temporal := s.Temporal()
	create := func(id, workflow, summary string, hour, minute int) {
		options := client.ScheduleOptions{
			ID:      s.Names().Name(id),
			Action:  &client.ScheduleWorkflowAction{ID: s.Names().Name(id), Workflow: workflow, TaskQueue: s.Names().TaskQueue(), StaticSummary: summary},
			Spec:    client.ScheduleSpec{TimeZoneName: "Asia/Seoul", Intervals: []client.ScheduleIntervalSpec{{Every: 5 * time.Minute}}},
			Overlap: enums.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: 5 * time.Minute, Paused: true,
		}
		if hour > 0 {
			options.Spec.Intervals, options.Overlap, options.CatchupWindow = nil, enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL, 12*time.Hour
			options.Spec.Calendars = []client.ScheduleCalendarSpec{{Hour: []client.ScheduleRange{{Start: hour}}, Minute: []client.ScheduleRange{{Start: minute}}}}
		}
		_, err := temporal.ScheduleClient().Create(t.Context(), options)
		s.Must(err)
	}
	create("weekly-ranking", "WeeklyRanking", "Build the week that ended the day before", 3, 10)
	create("monthly-ranking", "MonthlyRanking", "Build the month of the day before", 9, 20) // edited
	create("carry-over", "CarryOver", "Open the next day's live board", 23, 50)
	create("refresh-rankings", "RefreshRankings", "Build the stale and missing boards", 0, 0)
	// The worker creates the others.

	startWorker := func(want string) {
		t.Helper()
		keeper := schedules.Keeper{Temporal: temporal, Namespace: s.Names(), Calendar: s.Ledger.Calendar}
		s.Must(keeper.Ensure(t.Context()))
		s.Await("the time, the pause and the number of memos", func() string {
			return ts.Join(schedules.All, func(schedule schedules.Schedule) string {
				found, err := temporal.ScheduleClient().GetHandle(t.Context(), s.Names().Name(schedule.ID)).Describe(t.Context())
				s.Must(err)
				when := fmt.Sprint(found.Schedule.Spec.Intervals)
				for _, c := range found.Schedule.Spec.Calendars {
					when = fmt.Sprint(c.Hour[0].Start, ":", c.Minute[0].Start)
				}
				return fmt.Sprint(when, " ", found.Schedule.State.Paused, len(found.Schedule.Action.(*client.ScheduleWorkflowAction).Memo))
			})
		}, want)
	}
	startWorker("3:10 true 1, 9:20 true 0, 23:50 true 1, [{5m0s 0s}] true 1, [{5m0s 0s}] false 1, 4:30 false 1")

	today := slices.Clone(schedules.All)
	defer copy(schedules.All, today)
	for i := range schedules.All {
		schedules.All[i].DailyAt += time.Minute
		schedules.All[i].Every *= 2
	}
	startWorker("3:11 true 1, 9:20 true 0, 23:51 true 1, [{10m0s 0s}] true 1, [{10m0s 0s}] false 1, 4:31 false 1")
}
