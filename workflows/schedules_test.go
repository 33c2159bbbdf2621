package workflows_test

import (
	"fmt"
	"testing"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/schedules"
)

// ensureSchedules does what a worker does when it starts.
func (s *shop) ensureSchedules() {
	s.t.Helper()
	keeper := schedules.Keeper{Temporal: s.temporal, Namespace: s.Names(), Calendar: s.Ledger.Calendar}
	s.Must(keeper.Ensure(s.t.Context()))
}

func (s *shop) schedule(id string) client.ScheduleHandle {
	return s.temporal.ScheduleClient().GetHandle(s.t.Context(), s.Names().Name(id))
}

// describe gives the workflow, the next time in shop time, and whether the schedule is paused.
func (s *shop) describe(id string) string {
	s.t.Helper()
	found, err := s.schedule(id).Describe(s.t.Context())
	s.Must(err)
	when := fmt.Sprint(found.Schedule.Spec.Intervals)
	if next := found.Info.NextActionTimes; len(found.Schedule.Spec.Intervals) == 0 && len(next) > 0 {
		when = next[0].In(s.Ledger.Calendar.Zone).Format("15:04")
	}
	return fmt.Sprintf("%s %s paused=%t", found.Schedule.Action.(*client.ScheduleWorkflowAction).Workflow, when, found.Schedule.State.Paused)
}

func TestSchedulesAreCreatedAndUpdatedAndStayPaused(t *testing.T) {
	s := newShop(t)
	s.ensureSchedules()
	s.Must(s.schedule("retention").Delete(t.Context()))
	s.Must(s.schedule("refresh-rankings").Update(t.Context(), client.ScheduleUpdateOptions{
		DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			in.Description.Schedule.Spec.Intervals[0].Every, in.Description.Schedule.State.Paused = time.Hour, true
			return &client.ScheduleUpdate{Schedule: &in.Description.Schedule}, nil
		},
	}))
	s.Await("the edit", func() string { return s.describe("refresh-rankings") }, "RefreshRankings [{1h0m0s 0s}] paused=true")

	s.ensureSchedules()
	for id, want := range map[string]string{
		"weekly-ranking":   "WeeklyRanking 03:10 paused=false",
		"monthly-ranking":  "MonthlyRanking 03:20 paused=false",
		"carry-over":       "CarryOver 23:50 paused=false",
		"retention":        "Retention 04:30 paused=false",
		"refresh-rankings": "RefreshRankings [{5m0s 0s}] paused=true",
	} {
		s.Await(id, func() string { return s.describe(id) }, want)
	}
}

// built lists the subjects of the runs that the daily schedules have finished.
func (s *shop) built() string {
	return s.SQL(`select subject from runs where status = 'done' and workflow <> 'RefreshRankings' order by subject collate "C"`)
}

var datedSchedules = []string{"weekly-ranking", "monthly-ranking", "carry-over"}

func TestABackfillBuildsTheDateOfEachSlot(t *testing.T) {
	s := newShop(t)
	s.ensureSchedules()
	may1 := april15 + 16
	for _, id := range datedSchedules {
		s.Must(s.schedule(id).Backfill(t.Context(), client.ScheduleBackfillOptions{Backfill: []client.ScheduleBackfill{{
			Start: s.Ledger.Calendar.At(may1, 0), End: s.Ledger.Calendar.At(may1+2, 0), Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL,
		}}}))
	}
	s.Await("what was built", s.built, "day 2026-05-02, day 2026-05-03, month 2026-04, month 2026-05, week ending 2026-04-30, week ending 2026-05-01")
}

func TestATriggerBuildsWhatTodaysSlotWould(t *testing.T) {
	s := newShop(t)
	s.ensureSchedules()
	for _, id := range datedSchedules {
		s.Must(s.schedule(id).Trigger(t.Context(), client.ScheduleTriggerOptions{}))
	}
	s.Await("what was built", s.built, fmt.Sprintf("day %s, %s, week ending %s", s.Today+1, ranking.Monthly.Edition(s.Today-1), s.Today-1))
}
