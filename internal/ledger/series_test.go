package ledger_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/audit"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func newShop(t *testing.T) *testshop.Shop {
	t.Parallel()
	return testshop.New(t, testshop.Midday())
}

// in gives an event a segment, from labels such as "market:de".
func in(e oracle.Event, labels ...string) oracle.Event {
	e.Segment = oracle.Segment{}
	for _, label := range labels {
		name, value, _ := strings.Cut(label, ":")
		e.Segment[name] = value
	}
	return e
}

// scores returns today's board of a segment.
func scores(s *testshop.Shop, labels ...string) string {
	return s.Board(boards.Request{Period: "daily", Segments: labels})
}

func segmentLabels(s *testshop.Shop) string { return fmt.Sprint(s.State().Segments.Labels()) }

func segmentProblems(t *testing.T, s *testshop.Shop) (said string) {
	for _, problem := range (health.Checker{Ledger: s.Ledger, Patience: time.Minute}).Check(t.Context()).Problems(health.DefaultLimits) {
		if strings.Contains(problem, "segments remove") {
			said += problem
		}
	}
	return said
}

func wantVerified(t *testing.T, s *testshop.Shop) {
	t.Helper()
	if report, err := (audit.Auditor{Ledger: s.Ledger, Live: s.Live}).Verify(t.Context()); err != nil || !report.Passed() {
		t.Errorf("verify: %+v, %v", report, err)
	}
}

func TestAnEventPastTheLimitsCountsForTheWholeShopAndFailsStatus(t *testing.T) {
	for cause, excess := range map[string][]string{"limit of 512 combinations": {"a:new"}, "limit of 4 names": {"b:1", "c:1", "d:1", "e:1"}} {
		t.Run(cause, func(t *testing.T) {
			s := newShop(t)
			var fitting []oracle.Event
			for n := range ranking.MaxCombinations {
				fitting = append(fitting, in(testshop.View("A", s.Now), fmt.Sprint("a:", n)))
			}
			s.Book(fitting...)
			s.Expect("at the limit", segmentProblems(t, s), "")

			hide := in(testshop.Update("B", s.Now, testshop.Fields{"hidden": true}), "a:new")
			if result := s.Book(in(testshop.View("B", s.Now), excess...)); result.Counted != 1 || !strings.Contains(segmentProblems(t, s), cause) {
				t.Errorf("%+v, and status says %q", result, segmentProblems(t, s))
			}
			s.Expect("refused updates", fmt.Sprint(len(s.Book(hide).Refused)), "1")
			s.Expect("the whole shop", scores(s), "A 51.2, B 0.1")

			_, err := s.Ledger.RemoveSegment(t.Context(), ranking.Label{Name: "a"}, ledger.Apply, "test")
			s.Must(err)
			s.Book(in(testshop.View("C", s.Now), excess...))
			s.Expect("with room", segmentProblems(t, s)+scores(s, excess...), "C 0.1")
		})
	}
}

func TestARemovedLabelLeavesItsCountsToTheWholeShopAndTheOtherLabels(t *testing.T) {
	s := newShop(t)
	s.Book(in(testshop.View("A", s.Now), "market:de", "typo:x"), in(testshop.Order("1", "B", 1, "", s.Now), "market:de", "typo:x"),
		in(testshop.Order("2", "C", 1, "", s.Now), "typo:y"), in(testshop.Like("C", "u", s.Now), "typo:y"))
	s.Must(s.Ledger.Upkeep(t.Context()))
	for _, step := range []struct {
		mode   ledger.Mode
		labels string
	}{{ledger.Preview, "[market:de typo:x typo:y]"}, {ledger.Apply, "[market:de]"}} {
		changed, err := s.Ledger.RemoveSegment(t.Context(), ranking.Label{Name: "typo"}, step.mode, "test")
		s.Must(err)
		s.Expect("combinations and labels", fmt.Sprint(changed, " ", segmentLabels(s)), "2 "+step.labels)
	}
	s.Expect("the whole shop", scores(s), "C 0.9, B 0.7, A 0.1")
	s.Expect("Germany", scores(s, "market:de"), "B 0.7, A 0.1")

	s.Book(testshop.Cancel("1", s.Now), testshop.Cancel("2", s.Now), testshop.Unlike("C", "u", s.Now), in(testshop.View("A", s.Now), "market:de"), in(testshop.View("D", s.Now), "typo:y"))
	s.Expect("Germany after cancels", scores(s, "market:de"), "A 0.2")
	s.Expect("a label that returns", scores(s, "typo:y"), "D 0.1")
	wantVerified(t, s)
	if _, err := s.Ledger.RemoveSegment(t.Context(), ranking.Label{Name: "market", Value: "fr"}, ledger.Apply, "test"); !errors.As(err, new(ledger.Invalid)) {
		t.Errorf("removing an unknown label: %v", err)
	}
}

func TestASignalCountsUntilItIsRemovedAndThenStartsAfresh(t *testing.T) {
	s := newShop(t)
	signal := func(eventType, id string) oracle.Event {
		return in(oracle.Event{Type: eventType, ID: id, Product: "A", At: s.Now}, "market:de")
	}
	s.Must(s.Ledger.AddSignal(t.Context(), "share", "SHARED", "test"))
	_, err := s.Ledger.SetWeights(t.Context(), "share=2,cart=0.5", "test")
	s.Must(err)
	result := s.Book(signal("SHARED", "1"), signal("SHARED", "1"), signal("PRODUCT_CARTED", "1"), signal("PRODUCT_VIEWED", "1"))
	s.Expect("an id repeats only within its signal", fmt.Sprint(result.Duplicates, " ", scores(s, "market:de")), "1 A 2.6")

	for what, err := range map[string]error{
		"removing a built-in signal": s.Ledger.RemoveSignal(t.Context(), "cart", ledger.Apply, "test"),
		"adding one for cancels":     s.Ledger.AddSignal(t.Context(), "cancel", "ORDER_CANCELLED", "test"),
	} {
		if !errors.As(err, new(ledger.Invalid)) {
			t.Errorf("%s: %v", what, err)
		}
	}
	s.Must(s.Ledger.RemoveSignal(t.Context(), "share", ledger.Apply, "test"))
	s.Expect("without it", scores(s)+", "+scores(s, "market:de"), "A 0.6, A 0.6")
	s.Must(s.Ledger.AddSignal(t.Context(), "share", "SHARED", "test"))
	s.Book(signal("SHARED", "1"))
	s.Expect("added again", s.SQL(`select signal, count from product_signals_daily order by 1`)+", "+scores(s), "cart 1, share 1, view 1, A 0.6")
	wantVerified(t, s)
}

func TestAnUndoTakesBackAnImportsSegments(t *testing.T) {
	const file = ledger.Source(1)
	s := newShop(t)
	s.Book(in(testshop.Order("1", "A", 1, "", s.Now), "market:de"))
	earlier := s.Now.Add(-time.Minute)
	s.BookFrom(file, in(testshop.Order("1", "A", 1, "", earlier), "market:fr"), in(testshop.View("B", earlier), "market:de"),
		in(testshop.Like("B", "u", earlier), "channel:app"), in(oracle.Event{Type: "PRODUCT_CARTED", Product: "B", At: earlier}, "market:de"))
	s.Expect("Germany and France", scores(s, "market:de")+"; "+scores(s, "market:fr"), "B 0.1; A 0.7")
	s.Must(s.Ledger.Upkeep(t.Context()))

	removed, err := s.Ledger.Withdraw(t.Context(), file, ledger.Apply)
	if s.Must(err); removed != (ledger.Removed{Views: 1, Signals: 1, Likes: 1, Orders: 1}) {
		t.Errorf("%+v", removed)
	}
	s.Expect("labels", segmentLabels(s), "[market:de]")
	s.Expect("counts", s.SQL(`select segment, product_id, signal, count from product_segment_signals_daily`), `{"market": "de"} A order 1`)
	wantVerified(t, s)
}

func TestARateCountsItsDaysAgainEvenIfThatIsInterrupted(t *testing.T) {
	s := newShop(t)
	set := func(from ranking.Day, rate ranking.Rate) error {
		_, err := s.Ledger.SetRates(t.Context(), []ledger.Rate{{Currency: "EUR", From: from, Rate: rate}}, "test")
		return err
	}
	recount := func(want string) {
		t.Helper()
		orders, err := s.Ledger.Recount(t.Context())
		s.Must(err)
		const amounts = `select trim_scale(order_amount) from %s order by metric_date`
		s.Expect("orders and amounts", fmt.Sprint(orders, ": ", s.SQL(fmt.Sprintf(amounts, "product_metrics_daily"))), want)
		s.Expect("the segment", s.SQL(fmt.Sprintf(amounts, "product_segment_metrics_daily")), s.SQL(fmt.Sprintf(amounts, "product_metrics_daily")))
	}
	if err := set(s.Today, ranking.Parity); !errors.As(err, new(ledger.Invalid)) {
		t.Errorf("a rate without the shop's currency: %v", err)
	}
	_, err := ledger.Open(t.Context(), s.Pool, ledger.Shop{Currency: "GBP"})
	s.Must(errors.Join(err, set(s.Today-2, ranking.Parity/2)))
	for day := s.Today - 4; day < s.Today; day++ {
		order := in(testshop.Order(day.String(), "A", 2, "100", s.Noon(day)), "market:de")
		order.Currency = "EUR"
		s.Book(order)
	}
	recount("4: 50, 50, 50, 50")
	s.Must(set(s.Today-1, 2*ranking.Parity))
	recount("1: 50, 50, 50, 200")
	s.Must(set(s.Today-3, ranking.Parity/4))
	recount("2: 25, 25, 50, 200")
	s.Must(set(s.Today-3, ranking.Parity/4))
	recount("0: 25, 25, 50, 200")

	// The recount fails, and a refund arrives before the next.
	s.Must(set(s.Today-3, ranking.Parity))
	s.SQL(`alter table journal add constraint full_disk check (false) not valid`)
	if _, err := s.Ledger.Recount(t.Context()); err == nil {
		t.Fatal("the recount was not interrupted")
	}
	s.SQL(`alter table journal drop constraint full_disk`)
	s.Book(testshop.Refund("r", (s.Today - 4).String(), s.Now, oracle.Item{Product: "A", Quantity: "1"}))
	wantVerified(t, s)
	recount("2: 50, 100, 50, 200")
	wantVerified(t, s)
}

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

func TestABatchCanBeBookedAfterItsSignalWasRemoved(t *testing.T) {
	s := newShop(t)
	s.Must(s.Ledger.AddSignal(t.Context(), "share", "SHARED", "test"))
	batch := s.Ledger.NewBatch(ledger.Kafka)
	for _, e := range []event.Event{{Type: "SHARED"}, {Type: "SHARED", ID: "1", Timeless: true}, {Type: "SHARED", Visitor: "v"}, {Type: event.Viewed, ID: "1"}} {
		e.Kind, e.ProductID, e.At = event.IsSignal, "A", s.Now
		batch.Add(&e)
	}
	const counts = `select signal, count from product_signals_daily order by 1`

	s.Must(s.Ledger.RemoveSignal(t.Context(), "share", ledger.Apply, "test"))
	book(t, s.Ledger, batch)
	s.Expect("without the signal", s.SQL(counts), "view 1")

	s.Must(s.Ledger.AddSignal(t.Context(), "share", "SHARED", "test"))
	book(t, s.Ledger, batch)
	s.Expect("no id or visitor of it was remembered", s.SQL(counts), "share 3, view 1")
}
