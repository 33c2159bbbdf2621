package waitroom

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func (f *fixture) watch(t *testing.T, ticket Ticket) *Watcher {
	t.Helper()
	w, err := f.rooms.Watch(t.Context(), f.room, ticket.ID)
	f.must(err)
	t.Cleanup(w.Close)
	return w
}

func await(t *testing.T, w *Watcher, what string, done func(Ticket) bool) {
	t.Helper()
	testenv.Eventually(t, what, func() bool { return w.Wait(t.Context(), 0) == nil && done(w.Ticket()) })
}

func TestWatchersKnowTheirPositionsWithoutAskingRedis(t *testing.T) {
	f := newFixture(t, 1)
	var reads atomic.Int32
	f.redis.AddHook(around(func(ctx context.Context, cmd redis.Cmder, next redis.ProcessHook) error {
		if args := cmd.Args(); cmd.Name() == "evalsha" && args[len(args)-2] == "show" {
			reads.Add(1)
		}
		return next(ctx, cmd)
	}))
	tickets := f.join(60)
	first := f.watch(t, tickets[59])
	f.must(first.Wait(t.Context(), time.Minute)) // returns once the journal has started
	var watchers []*Watcher
	for _, ticket := range tickets[10:50] {
		watchers = append(watchers, f.watch(t, ticket))
	}
	reads.Store(0)
	f.leave(tickets[55], tickets[5], tickets[0], tickets[1]) // one behind, one ahead, and two admissions
	for i, w := range watchers {
		await(t, w, "the position is 3 less", func(got Ticket) bool { return int(got.Position) == 10+i-3 })
	}
	if reads.Load() != 0 {
		t.Errorf("the watchers asked Redis %d times", reads.Load())
	}
	if streamed, polled := watchers[0].Ticket(), f.poll(tickets[10]); streamed != polled {
		t.Errorf("streamed %+v, polled %+v", streamed, polled)
	}
}

func TestAdmissionWakesAWatcherAtOnce(t *testing.T) {
	f := newFixture(t, 1, paused)
	w := f.watch(t, f.joinAs(""))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	f.must(w.Wait(ctx, time.Hour)) // the journal has started
	f.change(resumed)
	f.must(w.Wait(ctx, time.Hour))
	if !f.valid(w.Ticket().Pass) {
		t.Errorf("woken with %+v", w.Ticket())
	}
}

func TestAWatchedTicketIsNotSilent(t *testing.T) {
	f := newFixture(t, 1, paused, func(s *Settings) { s.GraceSeconds = 1 })
	tickets := f.join(2)
	f.watch(t, tickets[0])
	for range 3 {
		f.elapse(900 * time.Millisecond)
		testenv.Eventually(t, "the replica renews the ticket", func() bool {
			return f.redis.ZScore(t.Context(), f.key("seen"), tickets[0].ID).Val() >= float64(f.now.UnixMilli())
		})
	}
	f.wantState(Waiting, "", tickets[0])
	f.wantState(Ended, Silent, tickets[1])
}

func TestAWatcherLearnsItsPlaceAtTheOpening(t *testing.T) {
	f := newFixture(t, 1, paused, func(s *Settings) { s.OpensAt = new(start.Add(time.Second)) })
	ticket := f.join(20)[0]
	w := f.watch(t, ticket)
	f.must(w.Wait(t.Context(), time.Minute))
	f.elapse(time.Second)
	want := f.poll(ticket)
	await(t, w, "the drawn position shows", func(got Ticket) bool { return got == want })
}

func TestAWatcherIsToldWhyItsTicketEnded(t *testing.T) {
	for reason, cause := range map[Reason]func(*fixture){
		Closed:  func(f *fixture) { f.change(func(s *Settings) { s.Closed = true }) },
		Deleted: func(f *fixture) { f.must(f.rooms.Delete(f.t.Context(), f.room)) },
		Lost:    func(f *fixture) { f.lose(keyNames...) },
	} {
		t.Run(string(reason), func(t *testing.T) {
			f := newFixture(t, 1, paused)
			w := f.watch(t, f.joinAs(""))
			f.must(w.Wait(t.Context(), time.Minute))
			cause(f)
			await(t, w, "the ticket ends", func(got Ticket) bool { return got.State == Ended })
			if got := w.Ticket().Reason; got != reason {
				t.Errorf("the reason is %s", got)
			}
		})
	}
}
