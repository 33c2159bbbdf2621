package workflows_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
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

// edit changes a schedule and waits until Temporal shows it as want.
func (s *shop) edit(id, want string, change func(*client.Schedule)) {
	s.t.Helper()
	s.Must(s.schedule(id).Update(s.t.Context(), client.ScheduleUpdateOptions{
		DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
			change(&in.Description.Schedule)
			return &client.ScheduleUpdate{Schedule: &in.Description.Schedule}, nil
		},
	}))
	s.Await("the edit of "+id, func() string { return s.describe(id) }, want)
}

func (s *shop) awaitSchedules(want map[string]string) {
	s.t.Helper()
	for id, want := range want {
		s.Await(id, func() string { return s.describe(id) }, want)
	}
}

func TestAnEditedScheduleSurvivesARestartAndADeletedOneReturns(t *testing.T) {
	s := newShop(t)
	s.ensureSchedules()
	s.Must(s.schedule("retention").Delete(t.Context()))
	s.edit("refresh-rankings", "RefreshRankings [{1h0m0s 0s}] paused=true", func(schedule *client.Schedule) {
		schedule.Spec.Intervals[0].Every, schedule.State.Paused = time.Hour, true
	})
	s.edit("weekly-ranking", "WeeklyRanking 05:10 paused=false", func(schedule *client.Schedule) {
		schedule.Spec.Calendars[0].Hour = []client.ScheduleRange{{Start: 5}}
		schedule.Action.(*client.ScheduleWorkflowAction).Memo = nil // the CLI replaces the whole schedule
	})

	s.ensureSchedules()
	s.awaitSchedules(map[string]string{
		"weekly-ranking":   "WeeklyRanking 05:10 paused=false",
		"monthly-ranking":  "MonthlyRanking 03:20 paused=false",
		"carry-over":       "CarryOver 23:50 paused=false",
		"retention":        "Retention 04:30 paused=false",
		"fold-lists":       "FoldLists [{5m0s 0s}] paused=false",
		"refresh-rankings": "RefreshRankings [{1h0m0s 0s}] paused=true",
	})
}

// built lists the subjects of the runs that the daily schedules have finished.
func (s *shop) built() string {
	return s.SQL(`select subject from runs where status = 'done' and workflow not in ('RefreshRankings', 'FoldLists') order by subject collate "C"`)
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

// The CLI sends the policy Skip unless it is given another, whatever the schedule's own.
func TestTheDocumentedTriggerRunsDuringABuild(t *testing.T) {
	for _, page := range []string{"../README.md", "../docs/temporal.md", "../cmd/shelfrank/worker.go"} {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, command := range regexp.MustCompile(`temporal schedule trigger --.*`).FindAllString(string(text), -1) {
			if !strings.Contains(command, "--overlap-policy BufferAll") {
				t.Errorf("%s: Temporal drops this during a build: %s", page, command)
			}
		}
	}

	s := newShop(t)
	s.ensureSchedules()
	held, weekly := s.hold("StageBoard"), s.schedule("weekly-ranking")
	s.Must(weekly.Backfill(t.Context(), client.ScheduleBackfillOptions{Backfill: []client.ScheduleBackfill{{Start: s.Noon(april15), End: s.Noon(april15 + 1)}}}))
	<-held.reached
	s.Must(weekly.Trigger(t.Context(), client.ScheduleTriggerOptions{Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL}))
	held.release <- nil
	s.Await("what was built", s.built, fmt.Sprintf("week ending 2026-04-15, week ending %s", s.Today-1))
}
