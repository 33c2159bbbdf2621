package health

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/workflows"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newChecker(t *testing.T) (c Checker, closeDatabase func()) {
	pool := must(postgres.Open(t.Context(), testenv.Postgres(t)))
	t.Cleanup(pool.Close)
	must(postgres.Migrate(t.Context(), pool))
	return Checker{Ledger: must(ledger.Open(t.Context(), pool, ledger.Shop{Timezone: "UTC"})), Timeout: time.Minute}, pool.Close
}

func bookView(t *testing.T, l *ledger.Ledger, at time.Time) {
	batch := l.NewBatch(ledger.Kafka)
	batch.Add(&event.Event{Type: event.Viewed, Kind: event.IsSignal, ProductID: "a", At: at})
	must(l.Book(t.Context(), batch))
}

// checkAt checks with the shop's clock stopped at a time.
func checkAt(t *testing.T, c Checker, now time.Time) Report {
	c.Ledger = must(ledger.New(c.Ledger.Pool(), ledger.Shop{Timezone: "UTC", Clock: func() time.Time { return now }}))
	return c.Check(t.Context())
}

func wantProblems(t *testing.T, r Report, limits Limits, want ...string) {
	t.Helper()
	got := strings.Join(r.Problems(limits), "\n")
	for _, problem := range want {
		if !strings.Contains(got, problem) {
			t.Errorf("want %q among the problems:\n%s", problem, got)
		}
	}
	if len(want) == 0 && got != "" {
		t.Errorf("want no problem, got:\n%s", got)
	}
}

func TestStalenessRisesWhileTheWorkerIsDown(t *testing.T) {
	t.Parallel()
	c, _ := newChecker(t)
	now := time.Now()
	bookView(t, c.Ledger, now)
	wantProblems(t, checkAt(t, c, now), DefaultLimits)
	for night := 1; night <= 3; night++ {
		report := checkAt(t, c, c.Ledger.Calendar.At(c.Ledger.Calendar.Day(now), time.Duration(night)*24*time.Hour+4*time.Hour+10*time.Minute))
		if weekly := report.Ledger.Published[0]; weekly.Missing != night || weekly.Wait != Seconds(3600+(night-1)*86400) {
			t.Errorf("after night %d: %+v", night, weekly)
		}
		wantProblems(t, report, DefaultLimits, "WEEKLY boards", "MONTHLY boards")
	}
}

func TestStaleBoardWaitsFromItsFirstChange(t *testing.T) {
	t.Parallel()
	c, _ := newChecker(t)
	past := time.Date(2024, 4, 15, 12, 0, 0, 0, time.UTC)
	bookView(t, c.Ledger, past)
	wantProblems(t, c.Check(t.Context()), DefaultLimits) // late data has only just begun to wait

	must(0, runs.Store{Pool: c.Ledger.Pool()}.Start(t.Context(), runs.Run{ID: "run"}))
	builder := publish.Builder{Ledger: c.Ledger, State: must(mirror.New(c.Ledger, mirror.Overall).Sync(t.Context())), Depth: 100}
	if _, _, err := builder.Publish(t.Context(), "run", ranking.Monthly.Edition(c.Ledger.Calendar.Day(past))); err != nil {
		t.Fatal(err)
	}
	bookView(t, c.Ledger, past)
	first := must(c.Ledger.Head(t.Context())).Version.Time()
	bookView(t, c.Ledger, past)
	if got := checkAt(t, c, first.Add(time.Hour)).Ledger.Published[1]; got.Stale != 1 || got.Missing != 0 || got.Wait != 3600 || got.Newest != "month 2024-04" {
		t.Errorf("%+v", got)
	}
}

func TestLagIsKnownWithAndWithoutTheLedger(t *testing.T) {
	t.Parallel()
	c, closeDatabase := newChecker(t)
	c.Kafka = must(kgo.NewClient(kgo.SeedBrokers(testenv.Kafka(t)...), kgo.RecordPartitioner(kgo.ManualPartitioner())))
	defer c.Kafka.Close()
	c.Topics, c.Group = []string{"order-events", "typo"}, "shelfrank"
	for range 10 {
		must(c.Kafka.ProduceSync(t.Context(), &kgo.Record{Topic: "order-events"}).First())
	}
	batch := c.Ledger.NewBatch(ledger.Kafka)
	batch.Advance(ledger.Move{To: ledger.Position{Stream: "order-events", Next: 4}})
	batch.Reject(ledger.DeadLetter{Gap: true})
	must(c.Ledger.Book(t.Context(), batch))
	var committed kadm.Offsets
	committed.AddOffset("order-events", 0, 3, -1)
	must(0, kadm.NewClient(c.Kafka).CommitAllOffsets(t.Context(), c.Group, committed))

	wantProblems(t, c.Check(t.Context()), Limits{Lag: 5}, "6 records wait", "no consumer", "typo does not exist", "unacknowledged gaps: 1")
	closeDatabase()
	wantProblems(t, c.Check(t.Context()), Limits{Lag: 5}, "7 records wait", "PostgreSQL: ")
}

func TestLiveBoardsAndSchedules(t *testing.T) {
	t.Parallel()
	c, _ := newChecker(t)
	namespace, now := testenv.Namespace(t), time.Now()
	c.Live = live.New(testenv.Redis(t), namespace)
	must(0, live.Projector{Mirror: mirror.New(c.Ledger, mirror.Overall), Store: c.Live}.ProjectRecent(t.Context(), now))
	wantProblems(t, checkAt(t, c, now), Limits{})
	bookView(t, c.Ledger, now)
	c.Temporal, c.Namespace = testenv.Temporal(t), workflows.Namespace(namespace)
	wantProblems(t, checkAt(t, c, now), Limits{LiveDelay: -1}, "no worker", "weekly-ranking is missing")
	testenv.Eventually(t, "the board is behind", func() bool { return *c.redis(t.Context(), now).Boards[0].Behind > 0 })
}

func TestServersThatNeverAnswerAreEachReported(t *testing.T) {
	t.Parallel()
	silent := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	addr := silent.Addr().String()
	pool := must(postgres.Open(t.Context(), "postgres://"+addr+"/shop"))
	defer pool.Close()
	rdb := must(connect.Redis{URL: "redis://" + addr}.Client())
	defer func() { _ = rdb.Close() }()
	c := Checker{
		Ledger: must(ledger.New(pool, ledger.Shop{Timezone: "UTC"})), Live: live.New(rdb, ""), Timeout: 100 * time.Millisecond,
		Kafka: must(kgo.NewClient(kgo.SeedBrokers(addr))), Topics: []string{"a"}, Temporal: must(connect.Temporal{Address: addr}.Client()),
	}
	defer c.Kafka.Close()
	defer c.Temporal.Close()
	defer func() { _ = silent.Close() }()
	wantProblems(t, c.Check(t.Context()), DefaultLimits, "PostgreSQL: ", "Redis: ", "Kafka: ", "Temporal: ")
}

func TestRunsThatCannotBeReadAreNotTakenForHealthy(t *testing.T) {
	t.Parallel()
	c, _ := newChecker(t)
	c.Temporal, c.Namespace = testenv.Temporal(t), workflows.Namespace(testenv.Namespace(t))
	must(c.Ledger.Pool().Exec(t.Context(), `alter table runs rename to gone`))
	wantProblems(t, c.Check(t.Context()), DefaultLimits, "the record of runs cannot be read", "no worker")
}
