package workflows_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
	"github.com/shelfrank/shelfrank/workflows"
)

func TestRefreshBuildsAYearInASmallHistoryAndThenOnlyWhatChanged(t *testing.T) {
	s := newShop(t)
	newYear, err := ranking.ParseDay("2025-01-01")
	s.Must(err)
	var views []oracle.Event
	for day := newYear; day < newYear+365; day += 7 {
		views = append(views, ts.View("A", s.Noon(day)))
	}
	s.Book(views...)

	run := s.start(workflows.RefreshRankingsType)
	s.Expect("outcome", s.summary(run), "Boards brought up to date: 383")
	s.Expect("weeks", s.SQL(`select count(*), min(score), max(score) from mv_product_rank_weekly`), "371 0.1 0.1")
	s.Expect("months", s.SQL(`select count(*), sum(score) from mv_product_rank_monthly`), "12 5.3")
	// Temporal's limits are 51,200 events, and 2 MiB for one payload. Thirty years must fit too.
	if history := s.history(run.GetID()); len(history.Events) > 51_200/30 || history.Size() > 2<<20/10 {
		t.Errorf("the history has %d events and %d bytes", len(history.Events), history.Size())
	}

	s.Expect("with no change", s.execute(workflows.RefreshRankingsType), "Every board is up to date")
	s.Book(ts.View("B", s.Noon(newYear+100)), ts.Update("A", s.Now, ts.Fields{"productName": "Hat", "inStock": false}))
	s.Expect("after a late event", s.execute(workflows.RefreshRankingsType), "Boards brought up to date: 8")
}

func TestCarryOverOpensTheNextDayAndIsHarmlessToRepeat(t *testing.T) {
	s := newShop(t)
	tomorrow := ranking.Daily.On(s.Today + 1)
	s.Book(append(ts.Views(10, "A", s.Now), ts.Views(5, "A", s.Noon(s.Today-1))...)...)
	for _, input := range [][]any{nil, {on(s.Today)}, {on(s.Today - 1)}, {on(april15)}} {
		s.execute(workflows.CarryOverType, input...)
		s.Expect(fmt.Sprint("tomorrow after ", input), s.LiveBoard(tomorrow), "A 0.1")
	}
	s.Expect("today", s.LiveBoard(ranking.Daily.On(s.Today)), "A 1.05")
	s.Book(ts.View("B", s.Now))
	s.Project()
	s.Expect("tomorrow after one more view", s.LiveBoard(tomorrow), "A 0.1, B 0.01")
}

func TestRetentionPrunesWorkingStateOnly(t *testing.T) {
	s := newShop(t)
	view := func(id string) oracle.Event {
		return oracle.Event{Type: oracle.Viewed, ID: id, Product: "A", At: s.Now}
	}
	s.Book(view("old"))
	s.SQL(`update fingerprints set seen_at = now() - interval '8 days' returning 1`)
	batch := s.Batch(ledger.Kafka, view("new"), ts.Order("1", "B", 1, "", s.Noon(april15)), ts.Like("B", "u", s.Noon(april15)))
	batch.Reject(ledger.DeadLetter{Reason: "bad"})
	_, err := s.Ledger.Book(t.Context(), batch)
	s.Must(err)
	s.Publish(week)
	s.activities.RunsKept = 90 * 24 * time.Hour
	_, err = s.Pool.Exec(t.Context(), `
		update dead_letters set rejected_at = '2001-01-01';
		update runs set started_at = '2001-01-01';
		insert into buckets values ('hour', 3600, 1, 1, 0);
		insert into runs (id, workflow_id, workflow, subject, status, started_at) values ('lost', '', '', '', 'running', now() - interval '2 days');
		insert into staged_shards values ('lost', 1, 0, '')`)
	s.Must(err)

	s.Expect("outcome", s.execute(workflows.RetentionType), "Pruned 1 view ids, 1 hours, 1 run records and 0 dead letters")
	s.Expect("the lost run", s.SQL(`select status from runs where id = 'lost'`)+" "+s.stagedRows(), "failed 0")
	s.Expect("the week", s.Published(week), "B 0.9")
	s.Expect("duplicates", fmt.Sprint(s.Book(view("old"), view("new"), ts.Order("1", "B", 1, "", s.Noon(april15))).Duplicates), "2")
	s.Expect("totals", s.SQL(`select product_id, view_count, like_count, order_count from product_metrics order by 1`), "A 3 0 0, B 0 1 1")
}

func TestRetentionKeepsTheSuccessfulRunsOfFeedsForAWeek(t *testing.T) {
	s := newShop(t)
	s.activities.RunsKept = 90 * 24 * time.Hour
	s.SQL(`
		insert into runs (id, workflow_id, workflow, subject, status, started_at)
		select id, 'test', workflow, '', status, now() - days * interval '1 day' from (values
			('build', 'WeeklyRanking', 'done', 8), ('failed', 'SyncFeed', 'failed', 8), ('new', 'SyncFeed', 'done', 6), ('old', 'SyncFeed', 'done', 8)
		) given (id, workflow, status, days)`)
	s.execute(workflows.RetentionType)
	s.Expect("the runs", s.SQL(`select id from runs where workflow_id = 'test' order by id`), "build, failed, new")
}

func TestFoldListsStoresOnlyWhatIsDue(t *testing.T) {
	s := newShop(t)
	s.Book(ts.Order("1", "A", 1, "", s.Noon(s.Today-1)))
	const folded = "Folds brought up to date: 3" // popular and new-arrivals share one
	s.Expect("outcome", s.execute(workflows.FoldListsType), folded)
	s.Book(ts.Order("2", "A", 1, "", s.Now))
	s.Expect("after an order of today", s.execute(workflows.FoldListsType), "No fold is due")
	s.Book(ts.Cancel("1", s.Now))
	s.Expect("after a correction", s.execute(workflows.FoldListsType), folded)
	s.Expect("runs", s.SQL(`select count(*) from runs where workflow = 'FoldLists' and status = 'done'`), "3")
}
