package waitroom

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestVanishedBuyersGiveWayAfterTheGracePeriod(t *testing.T) {
	f := newFixture(t, 10)
	tickets := f.join(30)
	f.leave(tickets[:10]...)
	f.elapse(59 * time.Second)
	f.wantState(Waiting, "", tickets[20:]...)
	f.elapse(time.Second)
	f.wantState(Admitted, "", tickets[20:]...)
	f.wantState(Ended, Silent, tickets[10:20]...)
	f.wantCounts(0, 10)
}

func TestAHolderOfAPassMayStaySilentUntilItExpires(t *testing.T) {
	f := newFixture(t, 1, func(s *Settings) { s.GraceSeconds, s.PassSeconds = 5, 20 })
	holder := f.joinAs("")
	f.elapse(19 * time.Second)
	next := f.joinAs("")
	if !f.valid(holder.Pass) || next.State != Waiting {
		t.Fatal("the pass lost its slot early")
	}
	f.setClock(f.now.Add(time.Second)) // with no sweep in between
	if f.valid(holder.Pass) {
		t.Error("an expired pass is valid")
	}
	f.step()
	f.wantState(Ended, Expired, holder)
	f.wantState(Admitted, "", next)
}

func TestFinishingTwiceFreesOneSlot(t *testing.T) {
	f := newFixture(t, 1)
	tickets := f.join(3)
	f.leave(tickets[0], tickets[0])
	f.wantState(Ended, Finished, tickets[0])
	f.wantState(Admitted, "", tickets[1])
	f.wantCounts(1, 1)
	if f.valid(tickets[0].Pass) {
		t.Error("the pass of a freed slot is valid")
	}
}

func TestPassesDieWithTheirRoom(t *testing.T) {
	f := newFixture(t, 1)
	holder := f.joinAs("7")
	before, err := loadRecords(t.Context(), f.db)
	f.must(err)
	f.must(f.rooms.Delete(t.Context(), f.room))
	f.must(f.rooms.configure(t.Context(), before[0])) // a replica that read the settings just before
	if _, err := f.rooms.Join(t.Context(), f.room, ""); !errors.Is(err, ErrNoRoom) || f.valid(holder.Pass) {
		t.Fatalf("the deleted room lives on: %v", err)
	}
	f.open(1)
	if again := f.joinAs("7"); f.valid(holder.Pass) || again.ID == holder.ID || !f.valid(again.Pass) {
		t.Error("the new room remembers the old one")
	}
}

func TestTheWaitComesFromTheMeasuredRate(t *testing.T) {
	f := newFixture(t, 20, func(s *Settings) { s.GraceSeconds = 600 })
	tickets := f.join(20 + 30 + 121)
	last := tickets[len(tickets)-1]
	if last.WaitSeconds != 0 {
		t.Errorf("an estimate of %d s before the line has moved", last.WaitSeconds)
	}
	for _, holder := range tickets[:30] {
		f.elapse(time.Second)
		f.leave(holder)
	}
	if got := f.poll(last); got.Position != 121 || got.WaitSeconds != 121 || got.ProgressPercent != 19 {
		t.Errorf("with 120 ahead and 60 admitted a minute: %+v", got)
	}
	f.elapse(30 * time.Second)
	if got := f.poll(last).WaitSeconds; got < 200 {
		t.Errorf("the line has stalled, but the estimate is %d s", got)
	}
	f.change(paused)
	if got := f.poll(last); got.WaitSeconds != 0 || !got.Paused {
		t.Errorf("in a paused room: %+v", got)
	}
}

func TestAFractionalPace(t *testing.T) {
	f := newFixture(t, 100, func(s *Settings) { s.AdmitPerSecond = new(0.25) })
	f.join(10)
	f.elapse(8*time.Second - time.Millisecond)
	f.wantCounts(8, 2)
	f.elapse(time.Millisecond)
	f.wantCounts(7, 3)
}

func TestEarlyComersAreShuffledAheadOfLatecomers(t *testing.T) {
	const early = 700 // several batches
	f := newFixture(t, 1, paused, func(s *Settings) { s.OpensAt = new(start.Add(time.Second)) })
	tickets := f.join(early + 1)
	f.leave(tickets[early])
	if got := f.poll(tickets[0]); got.Position != 0 || !got.OpensAt.Equal(start.Add(time.Second)) {
		t.Fatalf("before the opening: %+v", got)
	}
	f.setClock(start.Add(time.Second))
	late := f.join(2) // while the lots are being drawn
	positions := func() (all []int) {
		for _, ticket := range f.pollAll(slices.Concat(tickets[:early], late)) {
			all = append(all, int(ticket.Position))
		}
		return all
	}
	during := positions()
	f.step()
	after := positions()
	if !slices.Equal(during, after) || after[early] != early+1 || after[early+1] != early+2 {
		t.Fatalf("positions moved during the draw, or latecomers got ahead: %v", after[early:])
	}
	firstHalfInFront := 0
	for _, position := range after[:early/2] {
		if position <= early/2 {
			firstHalfInFront++
		}
	}
	if firstHalfInFront < 125 || firstHalfInFront > 225 { // 175, give or take seven standard deviations
		t.Errorf("%d of the first %d to come are in the front half", firstHalfInFront, early/2)
	}
	slices.Sort(after)
	if len(slices.Compact(after)) != early+2 {
		t.Error("two tickets share a position")
	}
}

func TestNobodyIsAdmittedBeforeTheOpening(t *testing.T) {
	f := newFixture(t, 2, func(s *Settings) { s.OpensAt = new(start.Add(2 * time.Second)) })
	f.join(3)
	f.elapse(time.Second)
	f.wantCounts(3, 0)
	f.elapse(time.Second)
	f.wantCounts(1, 2)
}

func TestJoiningIsRefused(t *testing.T) {
	f := newFixture(t, 1, func(s *Settings) { s.MaxWaiting, s.RequireUser = 1, true })
	f.joinAs("inside")
	waiting := f.joinAs("waiting")
	refuses := func(user string, want error) {
		t.Helper()
		if _, err := f.rooms.Join(t.Context(), f.room, user); !errors.Is(err, want) {
			t.Errorf("user %q: got %v, want %v", user, err, want)
		}
	}
	refuses("", ErrUserRequired)
	refuses("third", ErrFull)
	if again := f.joinAs("waiting"); again != waiting {
		t.Errorf("a user's second ticket is %+v, want %+v", again, waiting)
	}
	f.change(func(s *Settings) { s.Closed = true })
	refuses("waiting", ErrClosed)
}

func TestAJoinWithTheSameKeyReturnsTheSameTicket(t *testing.T) {
	f := newFixture(t, 1, func(s *Settings) { s.MaxWaiting = 2 })
	join := func(user, key string) Ticket {
		t.Helper()
		ticket, err := f.replica().JoinOnce(t.Context(), f.room, user, key)
		f.must(err)
		return ticket
	}
	inside, waiting, user := join("", "first"), join("", "second"), join("7", "second")
	if join("", "first") != inside || join("", "second") != waiting || user.ID == waiting.ID {
		t.Error("a key must stand for one ticket of one user, also when the line is full")
	}
	f.wantCounts(2, 1)

	f.leave(waiting)
	if late := join("", "second"); late.Reason != Left {
		t.Errorf("a repeat that arrives after its buyer has left: %+v", late)
	}
	f.wantCounts(1, 1)
}

func TestClosingEndsTheLineForGoodAndKeepsPasses(t *testing.T) {
	f := newFixture(t, 1, func(s *Settings) { s.PassSeconds = 60 })
	holder, user, others := f.joinAs(""), f.joinAs("7"), f.join(2)
	f.change(func(s *Settings) { s.Closed = true })
	f.change(func(s *Settings) { s.Closed = false })
	if again := f.joinAs("7"); again.ID == user.ID || again.Position != 1 {
		t.Errorf("after reopening: %+v", again)
	}
	f.wantState(Ended, Closed, user, others[0])
	if !f.valid(holder.Pass) || f.statistics().Ended[Closed] != 3 {
		t.Errorf("pass valid: %t, %+v", f.valid(holder.Pass), f.statistics())
	}
	f.elapse(2 * time.Minute)
	f.setClock(f.now.Add(10 * time.Minute))
	f.step()
	for _, name := range []string{"tickets", "users", "passes", "seen", "ended"} {
		if f.redis.Exists(t.Context(), f.key(name)).Val() != 0 {
			t.Errorf("%s is left over long after every ticket ended", name)
		}
	}
}

func TestReplicasRacingKeepCapacityAndConsumeOnce(t *testing.T) {
	f := newFixture(t, 10)
	replicas := []*Rooms{f.rooms, f.replica()}
	holder := f.joinAs("7")
	var consumed atomic.Int32
	var group sync.WaitGroup
	for i := range 100 {
		group.Go(func() {
			_, joinErr := replicas[i%2].Join(t.Context(), f.room, "")
			verdict, err := replicas[i%2].Verify(t.Context(), f.room, holder.Pass, true)
			if err := errors.Join(joinErr, err); err != nil {
				t.Error(err)
			}
			if verdict.Valid && *verdict.UserID == "7" {
				consumed.Add(1)
			}
		})
	}
	group.Wait()
	if consumed.Load() != 1 {
		t.Errorf("the pass was consumed %d times", consumed.Load())
	}
	f.wantCounts(90, 10)
}

func TestErasingAUserReachesEveryRoom(t *testing.T) {
	f := newFixture(t, 1)
	const user = "ada@example.com"
	inside, next := f.joinAs(user), f.joinAs("other")
	second := *f
	second.room = "second"
	second.open(1, paused)
	second.joinAs(user)
	second.change(func(s *Settings) { s.Closed = true })

	for _, step := range []struct {
		countOnly bool
		want      int
	}{{true, 2}, {false, 2}, {false, 0}} {
		if got, err := f.replica().EraseUser(t.Context(), user, step.countOnly); got != step.want || err != nil {
			t.Fatalf("%+v: got %d, %v", step, got, err)
		}
	}
	f.wantState(Ended, Erased, inside)
	f.wantState(Admitted, "", next)
	for _, room := range []*fixture{f, &second} {
		kept := slices.Concat(f.redis.HVals(t.Context(), room.key("tickets")).Val(), f.redis.HKeys(t.Context(), room.key("users")).Val())
		if strings.Contains(strings.Join(kept, " "), user) {
			t.Errorf("room %s still names the user: %v", room.room, kept)
		}
	}
}
