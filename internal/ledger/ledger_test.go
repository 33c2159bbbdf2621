package ledger_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestTodayFollowsTheShopsClockAcrossMidnight(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, "Europe/Berlin")
	s.StopClock(time.Date(2024, 4, 15, 21, 59, 59, 0, time.UTC))
	s.Book(testshop.Views(10, "A", s.Now)...)
	look := func() string {
		due, err := s.Builder().Due(t.Context())
		s.Must(err)
		s.Project()
		return fmt.Sprintf("%s; %s; %s; %v", s.LiveBoard(ranking.Daily.On(s.Today)), s.Board(boards.Request{Period: "daily"}), s.Board(boards.Request{Period: "hourly"}), due)
	}
	s.Expect("before midnight", look(), "A 1; A 1; A 1; [month 2024-04]")
	s.StopClock(s.Now.Add(time.Second))
	s.Book(testshop.Views(2, "B", s.Now)...)
	s.Expect("at midnight", look(), "B 0.2, A 0.1; B 0.2, A 0.1; B 0.2; [month 2024-04]")
	s.StopClock(s.Now.Add(4 * time.Hour))
	s.Expect("after the nightly time", look(), "B 0.2, A 0.1; B 0.2, A 0.1; ; [month 2024-04 week ending 2024-04-15]")
}

func TestAProcessRefusesANewerSchema(t *testing.T) {
	s := newShop(t)
	s.Book(testshop.View("A", s.Now))
	batch, before := s.Batch(ledger.Kafka, testshop.View("A", s.Now)), s.SQL(`select version from ledger_head`)
	s.SQL(`insert into schema_migrations (version_id, is_applied) values ($1, true)`, postgres.Schema+1)
	_, booked := s.Ledger.Book(t.Context(), batch)
	_, followed := s.Mirror.Sync(t.Context())
	for what, err := range map[string]error{
		"book": booked, "follow": followed, "start": s.Ledger.Await(t.Context()), "ready": s.Ledger.Ready(t.Context()), "upkeep": s.Ledger.Upkeep(t.Context()),
	} {
		if !errors.Is(err, postgres.ErrNewerSchema) || ledger.Unbookable(err) {
			t.Errorf("%s: %v", what, err)
		}
	}
	s.Expect("the ledger", s.SQL(`select version, (select sum(view_count) from product_metrics) from ledger_head`), before+" 1")
}

// Format 1 compares no schema numbers, so the schema itself must stop it. These statements are its own.
func TestAProcessOfFormat1CanNeitherBookNorRead(t *testing.T) {
	s := newShop(t)
	for statement, want := range map[string]string{
		`with head as (update ledger_head set version = greatest(version + 1, (extract(epoch from clock_timestamp()) * 1000000)::bigint) returning version)
		 insert into ledger_versions select version from head returning version`: "this process is older than the database",
		`select version, catalog_version, families_version, weights_version, weights, revision from ledger_head, boards_revision`: "families_version",
		`select b.grain, b.slot, k.slot is null as is_new from buckets b left join bucket_upkeep k using (grain, slot)`:           "bucket_upkeep",
		`delete from journal j using bucket_upkeep k where (j.grain, j.slot) = (k.grain, k.slot)`:                                 "bucket_upkeep",
		`select slot, false, cells from segments`: "segments",
	} {
		if _, err := s.Pool.Exec(t.Context(), statement); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error about %s", statement, err, want)
		}
	}
}
