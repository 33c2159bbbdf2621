// Package testshop gives a test a shop of its own on the real servers. The test books events and moves
// each projection by hand, or starts the roles inside its own process.
package testshop

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
)

// Shop is a migrated database and a namespace. Its methods fail the test on any error.
type Shop struct {
	DatabaseURL, Namespace string

	Pool   *pgxpool.Pool
	Redis  redis.UniversalClient
	Ledger *ledger.Ledger
	Mirror *mirror.Mirror
	Live   *live.Store
	Depth  int
	// Now is when the shop was made, and Today its day. Events may be booked up to an hour after Now.
	Now   time.Time
	Today ranking.Day

	t            testing.TB
	clockStopped bool
}

// Midday returns a time zone in which it is now about noon, so that no day ends during a test.
func Midday() string { return fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12) }

// New returns an empty shop in a time zone.
func New(t testing.TB, zone string) *Shop {
	t.Helper()
	s := &Shop{t: t, DatabaseURL: testenv.Postgres(t), Namespace: testenv.Namespace(t), Redis: testenv.Redis(t), Depth: 100, Now: time.Now()}
	var err error
	s.Pool, err = postgres.Open(t.Context(), s.DatabaseURL)
	s.Must(err)
	t.Cleanup(s.Pool.Close)
	_, err = postgres.Migrate(t.Context(), s.Pool)
	s.Must(err)
	s.Ledger, err = ledger.Open(t.Context(), s.Pool, ledger.Shop{Timezone: zone, Clock: s.clock})
	s.Must(err)
	s.Mirror, s.Live, s.Today = mirror.New(s.Ledger, mirror.Searchable), live.New(s.Redis, s.prefix()), s.Ledger.Calendar.Day(s.Now)
	return s
}

// StopClock sets Now and Today. From then on, the ledger's present is whatever Now is.
func (s *Shop) StopClock(at time.Time) {
	s.clockStopped, s.Now, s.Today = true, at, s.Ledger.Calendar.Day(at)
}

func (s *Shop) clock() time.Time {
	if s.clockStopped {
		return s.Now
	}
	return time.Now()
}

func (s *Shop) prefix() string { return s.Namespace + ":shelfrank:" }

// Must fails the test on an error.
func (s *Shop) Must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("%v", err)
	}
}

// Noon returns 12:00 on a day.
func (s *Shop) Noon(day ranking.Day) time.Time { return s.Ledger.Calendar.At(day, 12*time.Hour) }

// Batch reads events from their JSON, as the consumer or an import would.
func (s *Shop) Batch(source ledger.Source, events ...oracle.Event) *ledger.Batch {
	s.t.Helper()
	shop, err := s.Ledger.Definitions(s.t.Context())
	s.Must(err)
	rules := event.Rules{Calendar: s.Ledger.Calendar, Now: s.Now, File: source != ledger.Kafka, Shop: shop.Shop}
	batch := s.Ledger.NewBatch(source)
	for _, e := range events {
		parsed, err := rules.Parse(e.JSON(), time.Time{})
		if err != nil {
			s.t.Fatalf("%s: %v", e.JSON(), err)
		}
		batch.Add(&parsed)
	}
	return batch
}

// Book books live events in one batch.
func (s *Shop) Book(events ...oracle.Event) ledger.Result {
	s.t.Helper()
	return s.BookFrom(ledger.Kafka, events...)
}

// BookFrom books the events of a source in one batch.
func (s *Shop) BookFrom(source ledger.Source, events ...oracle.Event) ledger.Result {
	s.t.Helper()
	result, err := s.Ledger.Book(s.t.Context(), s.Batch(source, events...))
	s.Must(err)
	return result
}

// State returns the ledger as it stands.
func (s *Shop) State() *mirror.State {
	s.t.Helper()
	state, err := s.Mirror.Sync(s.t.Context())
	s.Must(err)
	return state
}

// Project brings the boards in Redis up to date, as a consumer does.
func (s *Shop) Project() {
	s.t.Helper()
	s.Must(live.Projector{Mirror: s.Mirror, Store: s.Live}.ProjectRecent(s.t.Context(), s.Now))
}

// Builder returns a builder of the ledger as it stands.
func (s *Shop) Builder() publish.Builder {
	s.t.Helper()
	return publish.Builder{Ledger: s.Ledger, State: s.State(), Depth: s.Depth}
}

// StartRun records a run, under which boards can be published.
func (s *Shop) StartRun() (id string) {
	s.t.Helper()
	id = rand.Text()
	s.Must(runs.Store{Pool: s.Pool}.Start(s.t.Context(), runs.Run{ID: id}))
	return id
}

// Publish builds and publishes weeks and months, without Temporal.
func (s *Shop) Publish(editions ...ranking.Edition) {
	s.t.Helper()
	run, builder := s.StartRun(), s.Builder()
	for _, edition := range editions {
		_, _, err := builder.Publish(s.t.Context(), run, edition)
		s.Must(err)
	}
	s.Must(runs.Store{Pool: s.Pool}.Finish(s.t.Context(), run, runs.Done, ""))
}

// Due returns the boards that RefreshRankings would build.
func (s *Shop) Due() []ranking.Edition {
	s.t.Helper()
	_, err := s.Ledger.Recount(s.t.Context())
	s.Must(err)
	due, err := s.Builder().Due(s.t.Context())
	s.Must(err)
	return due
}

// Refresh publishes the boards that are Due.
func (s *Shop) Refresh() {
	s.t.Helper()
	s.Publish(s.Due()...)
}

// Page returns a whole board, as a replica that has just started gives it.
func (s *Shop) Page(request boards.Request) *boards.Page {
	s.t.Helper()
	state := s.State()
	q, err := request.Query(state, s.Ledger.Calendar, s.Now)
	s.Must(err)
	page, err := boards.New(s.Mirror, s.Live, s.Depth).Page(s.t.Context(), state, q, 0, s.Depth, boards.Trusted)
	s.Must(err)
	return page
}

// Board returns what Spell makes of Page.
func (s *Shop) Board(request boards.Request) string {
	s.t.Helper()
	return Spell(s.Page(request).Content)
}

// LiveBoard returns a board as Redis holds it, spelled as by Spell, or else why it cannot be read.
func (s *Shop) LiveBoard(board ranking.Timeframe) string {
	entries, _, err := s.Live.Top(s.t.Context(), board, 0)
	if err != nil {
		return err.Error()
	}
	return Join(entries, func(e mirror.Entry) string { return e.ID + " " + ranking.Show(e.Value) })
}

// LiveQuery names an hourly or a daily board for the oracle.
func LiveQuery(board ranking.Timeframe) oracle.Query {
	if board.Period == ranking.Hourly {
		return oracle.Query{Period: "HOURLY", At: time.Unix(int64(board.Hour), 0)}
	}
	return oracle.Query{Period: "DAILY", Date: board.Span.Last.String()}
}

// Spell gives a board as "B 1.5, A 1.49".
func Spell(items []boards.Item) string {
	return Join(items, func(item boards.Item) string { return strings.TrimSpace(item.ProductID + " " + item.Score.String()) })
}

// Join spells each of a list, with commas between.
func Join[T any](list []T, spell func(T) string) string {
	texts := make([]string, len(list))
	for i, element := range list {
		texts[i] = spell(element)
	}
	return strings.Join(texts, ", ")
}

// SQL returns the rows of a query, with spaces between columns and commas between rows.
func (s *Shop) SQL(query string, args ...any) string {
	s.t.Helper()
	rows, _ := s.Pool.Query(s.t.Context(), query, append([]any{pgx.QueryResultFormats{pgx.TextFormatCode}}, args...)...)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (line string, _ error) {
		for _, value := range row.RawValues() {
			line += " " + string(value)
		}
		return strings.TrimPrefix(line, " "), nil
	})
	s.Must(err)
	return strings.Join(lines, ", ")
}

// Published returns an edition as the analysts' views give it, spelled as by Spell.
func (s *Shop) Published(e ranking.Edition) string {
	s.t.Helper()
	if e.Period == ranking.Monthly {
		return s.SQL(`select product_id, score from mv_product_rank_monthly where year_month = $1 order by rank_no`, e.Last.Time().Format("2006-01"))
	}
	return s.SQL(`select product_id, score from mv_product_rank_weekly where base_date = $1 order by rank_no`, e.Last.Time())
}

// Expect reports a difference.
func (s *Shop) Expect(what, got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

// Await waits for read to give want.
func (s *Shop) Await(what string, read func() string, want string) {
	s.t.Helper()
	var got string
	defer func() { s.Expect(what, got, want) }() // also when Eventually gives up
	testenv.Eventually(s.t, what, func() bool { got = read(); return got == want })
}

// background runs a task until stop is called or the test ends.
func (s *Shop) background(task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		task(ctx)
	}()
	stop = func() { cancel(); <-ended }
	s.t.Cleanup(stop)
	return stop
}
