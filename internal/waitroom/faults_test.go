package waitroom

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// around is a client hook that wraps every command.
type around func(ctx context.Context, cmd redis.Cmder, next redis.ProcessHook) error

func (around) DialHook(next redis.DialHook) redis.DialHook { return next }

func (around) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (a around) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error { return a(ctx, cmd, next) }
}

func TestEveryCallMayArriveTwice(t *testing.T) {
	f := newFixture(t, 1)
	f.redis.AddHook(around(func(ctx context.Context, cmd redis.Cmder, next redis.ProcessHook) error {
		if cmd.Name() == "evalsha" {
			_ = next(ctx, cmd) // the answer that the client never got
		}
		return next(ctx, cmd)
	}))
	holder, others := f.joinAs("7"), f.join(3)
	f.wantCounts(3, 1)
	for _, want := range []bool{true, false} {
		if got, err := f.rooms.Verify(t.Context(), f.room, holder.Pass, true); got.Valid != want || err != nil {
			t.Errorf("consume: got %+v, %v, want %t", got, err, want)
		}
	}
	f.leave(others[0])
	f.wantCounts(1, 1)
}

func TestALostLineOverAdmitsNobody(t *testing.T) {
	for _, lost := range [][]string{keyNames, {"room"}, {"line"}, {"tickets"}, {"inside"}, {"passes"}} {
		t.Run(fmt.Sprint(lost), func(t *testing.T) {
			f := newFixture(t, 2)
			before := f.join(3)
			f.lose(lost...)
			after := f.join(3)
			if f.valid(before[0].Pass) || f.valid(before[1].Pass) || !f.valid(after[1].Pass) {
				t.Error("the old passes must be void, and the new ones valid")
			}
			if _, err := f.rooms.Poll(t.Context(), f.room, before[2].ID); !errors.Is(err, ErrNoTicket) {
				t.Errorf("a lost ticket: %v", err)
			}
			f.wantCounts(1, 2)
		})
	}
}

func TestAnOutageDropsNobody(t *testing.T) {
	f := newFixture(t, 1, paused)
	tickets := f.join(2)
	f.setClock(start.Add(10 * time.Minute))
	f.elapse(59 * time.Second)
	f.wantState(Waiting, "", tickets[0])
	f.elapse(3 * time.Second)
	f.wantState(Ended, Silent, tickets[1])
}

func TestAnotherReplicaTakesOver(t *testing.T) {
	f := newFixture(t, 1, func(s *Settings) { s.PassSeconds = 1 })
	stopFirst := run(t, f.rooms)
	run(t, f.replica())
	f.join(3)
	stopFirst()
	f.setClock(start.Add(time.Second))
	testenv.Eventually(t, "the expired slot is filled", func() bool { return f.statistics().Admitted == 2 })

	// The first replica died between saving a change and telling Redis.
	_, err := editRecord(t.Context(), f.db, f.room, func(s *Settings) error { s.Capacity = 2; return nil })
	f.must(err)
	testenv.Eventually(t, "the new capacity counts", func() bool { return f.statistics().Inside == 2 })
}

func TestUnknownRoomsAndTicketsDoNotReachPostgreSQL(t *testing.T) {
	f := newFixture(t, 1)
	before := f.db.Stat().AcquireCount()
	for i := range 100 {
		_, roomErr := f.rooms.Join(t.Context(), fmt.Sprint("unknown", i), "")
		_, ticketErr := f.rooms.Poll(t.Context(), f.room, rand.Text())
		if !errors.Is(roomErr, ErrNoRoom) || !errors.Is(ticketErr, ErrNoTicket) {
			t.Fatalf("got %v and %v", roomErr, ticketErr)
		}
	}
	if queries := f.db.Stat().AcquireCount() - before; queries > 1 {
		t.Errorf("%d queries, want at most the first look at the rooms", queries)
	}
}

func TestTheLineMovesWithoutPostgreSQL(t *testing.T) {
	f := newFixture(t, 1, func(s *Settings) { s.PassSeconds = 1 })
	run(t, f.rooms)
	testenv.Eventually(t, "the replica keeps the room", func() bool { return f.rooms.knownRooms()[f.room].Name != "" })
	f.db.Close()
	f.join(2)
	f.setClock(start.Add(time.Second))
	testenv.Eventually(t, "the expired slot is filled", func() bool { return f.statistics().Admitted == 2 })
}
