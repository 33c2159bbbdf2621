package workflows_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
	"github.com/shelfrank/shelfrank/workflows"
)

func TestABuildTakesItsDateFromItsInputOrElseYesterday(t *testing.T) {
	s := newShop(t)
	s.Book(ts.View("old", s.Noon(april15-7)), ts.View("A", s.Noon(april15-6)), ts.View("later", s.Noon(april15+1)), ts.View("B", s.Noon(s.Today-1)))
	s.Expect("outcome", s.execute(workflows.WeeklyRankingType, json.RawMessage(`{"date":"2026-04-15"}`)), "Published the week ending 2026-04-15, 1 products deep")
	s.Expect("the week", s.Published(week), "A 0.1")
	s.execute(workflows.WeeklyRankingType)
	s.Expect("the week with no input", s.Published(ranking.Weekly.Edition(s.Today-1)), "B 0.1")
	s.execute(workflows.MonthlyRankingType, json.RawMessage(`{}`))
	s.Expect("the month with no date", s.Published(ranking.Monthly.Edition(s.Today-1)), "B 0.1")
	s.Expect("staged rows", s.stagedRows(), "0")
}

func TestABoardIsBuiltDeeperWhenItsSpareProductsHaveSoldOut(t *testing.T) {
	s := newShop(t)
	var sales, soldOut []oracle.Event
	for n := 1; n <= 12*s.Depth; n++ {
		sales = append(sales, ts.View(strconv.Itoa(n), s.Noon(april15)))
		if n <= 10*s.Depth-1 {
			soldOut = append(soldOut, ts.Update(strconv.Itoa(n), s.Now, ts.Fields{"inStock": false}))
		}
	}
	const rows = `select count(*), min(product_id::integer) from mv_product_rank_weekly where base_date = '2026-04-15'`
	full := fmt.Sprint(s.Depth, " ", 10*s.Depth)
	s.Book(sales...)
	s.execute(workflows.RefreshRankingsType)
	s.Book(soldOut...)
	s.execute(workflows.RefreshRankingsType)
	s.Expect("after a refresh", s.SQL(rows), full)
	s.Expect("the next refresh", s.execute(workflows.RefreshRankingsType), "Every board is up to date")
	s.execute(workflows.WeeklyRankingType, on(april15))
	s.Expect("after a nightly build", s.SQL(rows), full)
}

func TestABackfillOfAnEarlyDayStillCoversTheWholeMonth(t *testing.T) {
	s := newShop(t)
	s.Book(ts.View("A", s.Noon(april15-14)), ts.View("A", s.Noon(april15+15)), ts.View("May", s.Noon(april15+16)))
	s.execute(workflows.MonthlyRankingType, on(april15+15))
	s.execute(workflows.MonthlyRankingType, on(april15-12))
	s.Expect("April", s.Published(month), "A 0.2")
}

func TestBadInputFailsAtOnceAndNamesTheCause(t *testing.T) {
	s := newShop(t)
	for _, c := range []struct{ workflow, input, cause string }{
		{workflows.WeeklyRankingType, `{"date":"2026-02-30"}`, `date must be a date from 2000 on`},
		{workflows.MonthlyRankingType, `{"date":""}`, `date must be a date`},
		{workflows.MonthlyRankingType, `{"day":"2026-04-15"}`, `the input must look like`},
		{workflows.CarryOverType, `"2026-04-15"`, `the input must look like`},
		{workflows.WeeklyRankingType, `{"date":20260415}`, `the input must look like`},
		{workflows.WeeklyRankingType, fmt.Sprintf(`{"date":"%s"}`, s.Today+1), `is in the future`},
		{workflows.CarryOverType, fmt.Sprintf(`{"date":"%s"}`, s.Today+1), `is in the future`},
		{workflows.PublishRankingType, `{}`, `runId is missing`},
		{workflows.PublishRankingType, `{"runId":"unknown"}`, `the run has ended`},
	} {
		err := s.start(c.workflow, json.RawMessage(c.input)).Get(t.Context(), nil)
		if err == nil || !strings.Contains(err.Error(), c.cause) || !strings.Contains(err.Error(), "retryable: false") {
			t.Errorf("%s %s: got %v", c.workflow, c.input, err)
		}
	}
	s.Expect("failed runs and boards", s.SQL(`select (select count(*) from runs where status = 'failed'), (select count(*) from boards)`), "9 0")
}

func TestEmptyNightlyBoardsDoNotReplaceOldHistoryAsTheDefault(t *testing.T) {
	s := newShop(t)
	s.Book(ts.View("A", s.Noon(april15)))
	s.Refresh()
	s.execute(workflows.WeeklyRankingType)
	s.execute(workflows.MonthlyRankingType)
	defaults := func() string {
		return s.Board(boards.Request{Period: "WEEKLY"}) + "; " + s.Board(boards.Request{Period: "MONTHLY"})
	}
	s.Expect("the default week and month", defaults(), "A 0.1; A 0.1")

	s.Book(ts.View("B", s.Noon(s.Today-1)))
	s.Refresh()
	s.Expect("once yesterday has data", defaults(), "B 0.1; B 0.1")
}

func TestACancelledOrFailedBuildLeavesTheOldBoardAndNothingStaged(t *testing.T) {
	s := newShop(t)
	s.Book(ts.View("old", s.Noon(april15)))
	s.Publish(week)
	s.Book(ts.View("new", s.Noon(april15)))
	for _, step := range []string{"PlanBuild", "StageBoard", "SwapBoard"} {
		for _, status := range []string{"cancelled", "failed"} {
			held, run := s.hold(step), s.start(workflows.WeeklyRankingType, on(april15))
			<-held.reached
			if status == "failed" {
				held.release <- temporal.NewNonRetryableApplicationError("broken", "Test", nil)
			} else {
				s.Must(s.temporal.CancelWorkflow(t.Context(), run.GetID(), ""))
			}
			if err := run.Get(t.Context(), nil); err == nil || temporal.IsCanceledError(err) != (status == "cancelled") {
				t.Errorf("%s at %s: got %v", status, step, err)
			}
			held.release <- nil // a step that outlives its run
			<-held.ended
			s.Expect(status+" at "+step, fmt.Sprint(s.SQL(`select status from runs where id = $1`, run.GetRunID()), "; ", s.stagedRows(), "; ", s.Published(week)), status+"; 0; old 0.1")
		}
	}
}

func TestAFailedPartitionAloneIsRepeatedFromWhereItWas(t *testing.T) {
	s := newShop(t)
	want := oracle.New(s.Ledger.Calendar.Zone, s.bookManyProducts()).Board(oracle.Query{Period: "WEEKLY", Date: "2026-04-15", Depth: 100})
	// Sequences count even what is rolled back.
	_, err := s.Pool.Exec(t.Context(), `
		create sequence stagings; create sequence failures;
		create function fail_once() returns trigger language plpgsql as $$ begin
			perform nextval('stagings');
			if new.shard = 3 and nextval('failures') = 1 then raise 'the disk is full'; end if;
			return new;
		end $$;
		create trigger fail_once before insert on staged_shards for each row execute function fail_once()`)
	s.Must(err)
	s.execute(workflows.WeeklyRankingType, on(april15))
	s.Expect("steps", s.SQL(`select name, status, attempts, coalesce(error like '%disk is full%', false) from run_steps order by name`),
		"plan done 1 f, publish done 1 f, stage done 1 f, sum part 1 done 1 f, sum part 2 done 2 t, sum part 3 done 1 f, sum part 4 done 1 f")
	s.Expect("shards staged, with the failure", s.SQL(`select last_value from stagings`), "9")
	s.Expect("rows read", s.SQL(`select sum(rows_read) from run_steps where name like 'sum%'`), "8500")
	s.Expect("the week", s.Published(week), ts.Join(want, oracle.Entry.String))
}

func TestAnOlderBuildNeverReplacesANewer(t *testing.T) {
	s := newShop(t)
	s.Book(ts.View("A", s.Noon(april15)))
	held, older := s.hold("SwapBoard"), s.start(workflows.WeeklyRankingType, on(april15))
	<-held.reached
	s.Book(ts.View("A", s.Noon(april15)))
	s.execute(workflows.WeeklyRankingType, on(april15))
	held.release <- nil
	s.Expect("outcome", s.summary(older), "Left the week ending 2026-04-15 as it is: a build from newer data was published first")
	s.Expect("the week", s.Published(week), "A 0.2")
}

func TestABuildFollowsWeightsThatChangeUnderIt(t *testing.T) {
	s := newShop(t)
	s.Book(ts.View("A", s.Noon(april15)))
	held, run := s.hold("StageBoard"), s.start(workflows.WeeklyRankingType, on(april15))
	<-held.reached
	_, err := s.Ledger.SetWeights(t.Context(), "view=3", "test")
	s.Must(err)
	held.release <- nil
	s.summary(run)
	publication, _ := s.State().Publication(week)
	s.Expect("the week, and whether it is stale", fmt.Sprint(s.Published(week), " ", s.State().Stale(publication)), "A 3 false")
}

func TestBuildsAtOnceNeverMixAndReadersSeeWholeBoards(t *testing.T) {
	s := newShop(t)
	other := ranking.Weekly.Edition(april15 + 7)
	s.Book(ts.View("A", s.Noon(april15)), ts.View("B", s.Noon(april15)), ts.View("C", s.Noon(other.Last)))
	s.Publish(week)
	s.Book(append(ts.Views(2, "B", s.Noon(april15)), ts.View("A", s.Noon(april15)))...)
	var runs []client.WorkflowRun
	for _, date := range []ranking.Day{week.Last, other.Last, week.Last} {
		runs = append(runs, s.start(workflows.WeeklyRankingType, on(date)))
	}
	const before, after = "A 0.1, B 0.1", "B 0.3, A 0.2"
	s.Await("finished runs", func() string {
		if seen := s.Published(week); seen != before && seen != after {
			t.Errorf("a reader saw %q", seen)
		}
		return s.SQL(`select count(*) from runs where workflow <> '' and status = 'done'`)
	}, "3")
	for _, run := range runs {
		s.summary(run)
	}
	s.Expect("the boards", s.Published(week)+"; "+s.Published(other), after+"; C 0.1")
}
