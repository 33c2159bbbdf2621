package waitroom

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// batchLua runs many calls in one round trip. On a busy machine a round trip costs far more than a call.
const batchLua = `
function calls.batch(args)
  local answers = {}
  for i, call in ipairs(args.calls) do answers[i] = calls[call.call](call) end
  return {answers = answers}
end
`

// TestMain adds batchLua to the script, and makes it take the time from a key, so that tests move the clock.
func TestMain(m *testing.M) {
	const realClock = "local now = "
	if strings.Count(roomLua, realClock) != 1 {
		panic("room.lua no longer reads the clock where the tests expect it")
	}
	onTestClock := strings.Replace(roomLua, realClock, realClock+"tonumber(redis.call('GET', KEYS[1] .. ':clock')) or ", 1)
	script = redis.NewScript(onTestClock + ticketLua + advanceLua + callsLua + batchLua + mainLua)
	os.Exit(m.Run())
}

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
}

// fixture is one room on a stopped clock. No replica runs in the background unless a test starts it.
type fixture struct {
	t      failer
	db     *pgxpool.Pool
	redis  redis.UniversalClient
	prefix string
	rooms  *Rooms
	room   string
	now    time.Time
}

func newFixture(t *testing.T, capacity int, edits ...func(*Settings)) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, db: migratedDatabase(t), redis: testenv.Redis(t), prefix: testenv.Namespace(t) + ":", room: "drop"}
	f.open(capacity, edits...)
	return f
}

var start = time.Date(2030, 1, 1, 10, 0, 0, 0, time.UTC)

func (f *fixture) open(capacity int, edits ...func(*Settings)) {
	f.t.Helper()
	f.rooms = f.replica()
	f.setClock(start)
	settings := DefaultSettings()
	settings.Capacity = capacity
	for _, edit := range edits {
		edit(&settings)
	}
	_, err := f.rooms.Put(f.t.Context(), f.room, settings)
	f.must(err)
}

func (f *fixture) replica() *Rooms {
	return New(f.db, f.redis, f.prefix)
}

// run starts a replica's background work, and returns the function that stops it.
func run(t *testing.T, rooms *Rooms) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { rooms.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatalf("%v", err)
	}
}

func (f *fixture) key(name string) string { return f.prefix + "room:{" + f.room + "}:" + name }

func (f *fixture) setClock(now time.Time) {
	f.t.Helper()
	f.now = now
	f.must(f.redis.Set(f.t.Context(), f.key("room:clock"), now.UnixMilli(), 0).Err())
}

// step does what Run does at one instant.
func (f *fixture) step() {
	f.t.Helper()
	for {
		var answer description
		f.must(f.rooms.eval(f.t.Context(), f.room, "advance", nil, &answer))
		if answer.Due == nil || *answer.Due > 0 {
			return
		}
	}
}

// elapse lets time pass with a replica at work, a second at a time.
func (f *fixture) elapse(duration time.Duration) {
	f.t.Helper()
	for ; duration > 0; duration -= time.Second {
		f.setClock(f.now.Add(min(duration, time.Second)))
		f.step()
	}
}

func (f *fixture) change(edit func(*Settings)) {
	f.t.Helper()
	_, err := f.rooms.Change(f.t.Context(), f.room, func(s *Settings) error { edit(s); return nil })
	f.must(err)
}

func (f *fixture) joinAs(user string) Ticket {
	f.t.Helper()
	ticket, err := f.rooms.Join(f.t.Context(), f.room, user)
	f.must(err)
	return ticket
}

func (f *fixture) join(count int) []Ticket {
	f.t.Helper()
	tickets := make([]Ticket, count)
	for i := range tickets {
		tickets[i] = f.joinAs("")
	}
	return tickets
}

func (f *fixture) poll(ticket Ticket) Ticket {
	f.t.Helper()
	now, err := f.rooms.Poll(f.t.Context(), f.room, ticket.ID)
	f.must(err)
	return now
}

// batch calls a function of calls.lua once for each item, with the item as the named argument.
func batch[Answer any](f *fixture, function, argument string, items []string) []Answer {
	f.t.Helper()
	if len(items) == 0 {
		return nil
	}
	calls := make([]args, len(items))
	for i, item := range items {
		calls[i] = args{"call": function, argument: item, "lease": 0}
	}
	var out struct{ Answers []Answer }
	f.must(f.rooms.eval(f.t.Context(), f.room, "batch", args{"calls": calls}, &out))
	return out.Answers
}

func (f *fixture) pollAll(tickets []Ticket) (polled []Ticket) {
	f.t.Helper()
	var ids []string
	for _, ticket := range tickets {
		ids = append(ids, ticket.ID)
	}
	for _, answer := range batch[snapshot](f, "show", "ticket", ids) {
		polled = append(polled, answer.ticket())
	}
	return polled
}

func (f *fixture) leave(tickets ...Ticket) {
	f.t.Helper()
	for _, ticket := range tickets {
		_, err := f.rooms.Leave(f.t.Context(), f.room, ticket.ID)
		f.must(err)
	}
}

func (f *fixture) valid(pass string) bool {
	f.t.Helper()
	verdict, err := f.rooms.Verify(f.t.Context(), f.room, pass, false)
	f.must(err)
	return verdict.Valid
}

func (f *fixture) statistics() Statistics {
	f.t.Helper()
	room, err := f.rooms.Get(f.t.Context(), f.room)
	f.must(err)
	return room.Statistics
}

func (f *fixture) wantCounts(waiting, inside int) {
	f.t.Helper()
	if got := f.statistics(); got.Waiting != waiting || got.Inside != inside {
		f.t.Fatalf("%d wait and %d are inside, want %d and %d", got.Waiting, got.Inside, waiting, inside)
	}
}

func (f *fixture) wantState(state State, reason Reason, tickets ...Ticket) {
	f.t.Helper()
	for i, got := range f.pollAll(tickets) {
		if got.State != state || got.Reason != reason {
			f.t.Fatalf("ticket %d is %s %s, want %s %s", i, got.State, got.Reason, state, reason)
		}
	}
}

func (f *fixture) lose(names ...string) {
	f.t.Helper()
	for _, name := range names {
		f.must(f.redis.Del(f.t.Context(), f.key(name)).Err())
	}
}

func paused(s *Settings)  { s.Paused = true }
func resumed(s *Settings) { s.Paused = false }

func migratedDatabase(t *testing.T) *pgxpool.Pool {
	t.Helper()
	db, err := postgres.Open(t.Context(), testenv.Postgres(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	if _, err := postgres.Migrate(t.Context(), db); err != nil {
		t.Fatal(err)
	}
	return db
}
