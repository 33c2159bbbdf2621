package workflows_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/shelfrank/shelfrank/internal/audit"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
	"github.com/shelfrank/shelfrank/workflows"
)

func (s *shop) exec(sql string, args ...any) {
	s.t.Helper()
	_, err := s.Pool.Exec(s.t.Context(), sql, args...)
	s.Must(err)
}

// record returns what `shelfrank runs` lists of a run, or nothing before it is recorded.
func (s *shop) record(runID string) (run runs.Run) {
	s.t.Helper()
	runs, err := runs.Store{Pool: s.Pool}.List(s.t.Context(), runs.Filter{ID: runID})
	if s.Must(err); len(runs) > 0 {
		run = runs[0]
	}
	return run
}

// runProblems returns what `shelfrank status` says about runs.
func (s *shop) runProblems() (said string) {
	checker := health.Checker{Ledger: s.Ledger, Temporal: s.temporal, Namespace: s.Names(), Timeout: time.Minute}
	for _, problem := range checker.Check(s.t.Context()).Problems(health.DefaultLimits) {
		if strings.Contains(problem, "shelfrank runs") {
			said += problem + "\n"
		}
	}
	return said
}

func (s *shop) expectToSay(what, got string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			s.t.Errorf("%s: want %q in %q", what, part, got)
		}
	}
}

// counter returns the series with these label values, in the order of the labels' names. All tests add to it.
func (s *shop) counter(name string, labels ...string) float64 {
	families, err := prometheus.DefaultGatherer.Gather()
	s.Must(err)
	for _, family := range families {
		for _, series := range family.GetMetric() {
			var values []string
			for _, label := range series.GetLabel() {
				values = append(values, label.GetValue())
			}
			if family.GetName() == name && fmt.Sprint(values) == fmt.Sprint(labels) {
				return series.GetCounter().GetValue()
			}
		}
	}
	return 0
}

func (s *shop) awaitEnd(runID string) runs.Run {
	s.t.Helper()
	testenv.Eventually(s.t, "the run has ended", func() bool { return s.record(runID).Finished != nil })
	return s.record(runID)
}

func TestADamagedDayFailsItsBoardsAtOnceAndHoldsUpNoOther(t *testing.T) {
	s := newShop(t)
	var views []oracle.Event
	for day := april15 - 98; day <= april15; day += 7 { // enough boards for more shares than run at once
		views = append(views, ts.View("A", s.Noon(day)))
	}
	s.Book(views...)
	s.Must(s.Ledger.Upkeep(t.Context()))
	s.exec(`update packed_counts set cells = '\xff' where grain = 'day' and slot = $1`, int64(april15))
	s.Book(ts.View("A", s.Noon(april15))) // so that packing meets the damage too

	for workflow, input := range map[string][]any{workflows.RefreshRankingsType: nil, workflows.WeeklyRankingType: {on(april15 + 2)}} {
		run := s.awaitEnd(s.start(workflow, input...).GetRunID())
		s.expectToSay(workflow, fmt.Sprint(run.Status, " ", run.Error), "failed", "the day 2026-04-15", "shelfrank rebuild")
	}
	s.Expect("the most attempts", s.SQL(`select max(attempts) from run_steps`), "1")
	s.Expect("the boards without that day", s.SQL(`select period, count(*) from boards group by 1 order by 1`), "MONTHLY 3, WEEKLY 98")
	s.expectToSay("status", s.runProblems(), "RefreshRankings", "WeeklyRanking", "the day 2026-04-15")

	_, err := audit.Auditor{Ledger: s.Ledger, Live: s.Live}.Rebuild(t.Context(), s.Depth)
	s.Must(err)
	s.execute(workflows.RefreshRankingsType)
	s.execute(workflows.WeeklyRankingType, on(april15))
	s.Expect("the week after a rebuild", s.Published(week), "A 0.2")
	s.Expect("status after a rebuild", s.runProblems(), "")
}

func TestAStepThatKeepsFailingIsShownAndHoldsUpNoOtherBoard(t *testing.T) {
	s := newShop(t)
	s.Book(ts.View("A", s.Noon(april15)))
	s.exec(`alter table boards add constraint broken check (last_day <> '2026-04-20')`)
	run := s.start(workflows.RefreshRankingsType)
	testenv.Eventually(t, "five failures", func() bool {
		return s.SQL(`select count(*) from run_steps where attempts >= 5 and status = 'failed'`) == "1"
	})
	listed, err := json.Marshal(s.record(run.GetRunID()))
	s.Must(err)
	s.expectToSay("runs", string(listed), `"status":"running"`, `"failures":`, "week ending 2026-04-20", "broken")
	s.expectToSay("status", s.runProblems(), run.GetRunID(), "broken")
	if n := s.counter("shelfrank_step_failures_total", workflows.RefreshRankingsType); n < 5 {
		t.Errorf("the metric counts %v failures", n)
	}
	s.Expect("the other boards", s.SQL(`select count(*) from boards`), "7")

	s.exec(`alter table boards drop constraint broken`)
	s.summary(run)
	s.Expect("the error and status once it is mended", s.record(run.GetRunID()).Error+s.runProblems(), "")
}

func TestAQueryThatHangsIsEndedAndHoldsUpNoOtherBoard(t *testing.T) {
	s := newShop(t)
	s.activities.StallLimit = time.Second
	s.Book(ts.View("A", s.Noon(april15)))
	s.Refresh()
	s.Book(ts.View("A", s.Noon(april15)))
	lock, err := s.Pool.Begin(t.Context())
	s.Must(err)
	defer func() { _ = lock.Rollback(t.Context()) }()
	_, err = lock.Exec(t.Context(), `select from boards where last_day = '2026-04-20' for update`)
	s.Must(err)

	run := s.start(workflows.RefreshRankingsType)
	s.Await("the boards that are up to date", func() string { return s.SQL(`select count(*) from boards where run_id = $1`, run.GetRunID()) }, "7")
	s.expectToSay("runs", s.record(run.GetRunID()).Error, "no progress for")
	s.Must(lock.Rollback(t.Context()))
	s.summary(run)
	s.Expect("the board that hung", s.Published(ranking.Weekly.Edition(april15+5)), "A 0.2")
}

func TestARunThatFailsOnItsInputIsRecordedAndCounted(t *testing.T) {
	s := newShop(t)
	for _, c := range []struct{ workflow, input, cause string }{
		{workflows.MonthlyRankingType, `{"day":"2026-04-15"}`, `the input must look like`},
		{workflows.CarryOverType, fmt.Sprintf(`{"date":"%s"}`, s.Today+1), `is in the future`},
		{workflows.PublishRankingType, `{}`, `runId is missing`},
		{workflows.PublishRankingType, `{"runId":"unknown"}`, `the run has ended`},
	} {
		before := s.counter("shelfrank_runs_total", "failed", c.workflow)
		started := s.start(c.workflow, json.RawMessage(c.input))
		if started.Get(t.Context(), nil) == nil {
			t.Errorf("%s took %s", c.workflow, c.input)
		}
		run := s.record(started.GetRunID())
		s.expectToSay(c.input, fmt.Sprint(run.Workflow, " ", run.Status, " ", run.Error), c.workflow+" failed", c.cause)
		if s.counter("shelfrank_runs_total", "failed", c.workflow) <= before {
			t.Errorf("%s %s was not counted", c.workflow, c.input)
		}
	}
	s.Expect("status, which a typing mistake does not spoil", s.runProblems(), "")
}

func TestATerminatedRunIsClosedAndALiveOneIsNot(t *testing.T) {
	s := newShop(t)
	s.Book(ts.View("A", s.Noon(april15)))
	held, terminated := s.hold("SwapBoard"), s.start(workflows.WeeklyRankingType, on(april15))
	<-held.reached
	s.Must(s.temporal.TerminateWorkflow(t.Context(), terminated.GetID(), "", "test"))
	held, live := s.hold("StageBoard"), s.start(workflows.MonthlyRankingType, on(april15))
	<-held.reached

	s.StartWorker()
	run := s.awaitEnd(terminated.GetRunID())
	s.Expect("the run", fmt.Sprint(run.Status, ": ", run.Error), "failed: the workflow was terminated")
	s.Expect("its staged board", s.SQL(`select count(*) from staged_boards where run_id = $1`, run.ID), "0")
	held.release <- nil
	s.summary(live)
}
