package waitroom

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	// followInterval is how often a room's journal is read. A blocking read would hold one of
	// the client's pooled connections for each room.
	followInterval = 40 * time.Millisecond
	followBatch    = 500
	renewBatch     = 500
	// changesKept bounds the changes in memory. A watcher that falls further behind asks Redis.
	changesKept = 50_000
)

// cursor is the id of an entry in a room's journal.
type cursor struct{ time, sequence uint64 }

func (c cursor) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%d-%d", c.time, c.sequence), nil
}

func (c *cursor) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%d-%d", &c.time, &c.sequence)
	return err
}

func (c cursor) compare(other cursor) int {
	return cmp.Or(cmp.Compare(c.time, other.time), cmp.Compare(c.sequence, other.sequence))
}

// change says that a ticket was admitted or ended, and which place that vacated, if any.
// With no ticket, it says that any place may have changed.
type change struct {
	Cursor cursor
	Ticket string
	Place  int
}

// journal is a replica's copy of a room's recent changes, which it reads from Redis while the room
// has watchers here. Each watcher works out its position from it without asking Redis.
type journal struct {
	stop context.CancelFunc

	mu        sync.RWMutex
	watchers  map[string][]*Watcher // by ticket
	roomState roomState
	readAt    time.Time // when Redis last answered
	// changes are all that happened after start, up to end. Elements are never overwritten.
	changes    []change
	start, end cursor
}

// follow reads the room's journal and renews its watchers' tickets until ctx ends.
func (r *Rooms) follow(ctx context.Context, room string, j *journal) {
	var renewed time.Time
	for {
		var answer struct {
			RestartAt *cursor
			Changes   []change
			RoomState roomState
		}
		err := r.eval(ctx, room, "follow", args{"cursor": j.end, "count": followBatch}, &answer)
		switch {
		case isGone(err):
			j.restart(cursor{}, roomState{})
			err = nil
		case err != nil:
		case answer.RestartAt != nil:
			j.restart(*answer.RestartAt, answer.RoomState)
		default:
			j.add(answer.Changes, answer.RoomState)
			if lease := answer.RoomState.lease(); time.Since(renewed) >= lease {
				renewed = time.Now()
				err = r.renew(ctx, room, j, lease)
			}
		}
		noteFailure(ctx, "follow rooms", room, err)
		if len(answer.Changes) < followBatch && ops.Sleep(ctx, followInterval) != nil {
			return
		}
	}
}

// lease is the time between two renewals of the watched tickets. Each renewal covers the time
// until the next, so a buyer whose replica dies still has the whole grace period to reconnect.
func (s roomState) lease() time.Duration {
	return min(s.grace()/4, 5*time.Second)
}

// renew marks the watched tickets as seen, so that their grace periods do not run.
func (r *Rooms) renew(ctx context.Context, room string, j *journal, lease time.Duration) error {
	for tickets := range slices.Chunk(j.waitingTickets(), renewBatch) {
		var answer struct{ Missing []string }
		if err := r.eval(ctx, room, "renew", args{"tickets": tickets, "lease": lease.Milliseconds()}, &answer); err != nil {
			return err
		}
		// The journal has no entry for a ticket that Redis forgot by going back to a snapshot.
		j.mu.RLock()
		for _, ticket := range answer.Missing {
			j.wake(ticket)
		}
		j.mu.RUnlock()
	}
	return nil
}

func (j *journal) waitingTickets() []string {
	j.mu.RLock()
	defer j.mu.RUnlock()
	tickets := make([]string, 0, len(j.watchers))
	for ticket, watchers := range j.watchers {
		if slices.ContainsFunc(watchers, func(w *Watcher) bool { return w.waiting.Load() }) {
			tickets = append(tickets, ticket)
		}
	}
	return tickets
}

// restart begins anew at a cursor. Anything may have happened meanwhile, so all watchers ask Redis.
func (j *journal) restart(at cursor, now roomState) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if at == j.end {
		return
	}
	j.changes, j.start, j.end, j.roomState = nil, at, at, now
	for ticket := range j.watchers {
		j.wake(ticket)
	}
}

func (j *journal) add(changes []change, now roomState) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.roomState, j.readAt = now, time.Now()
	for _, next := range changes {
		j.end = next.Cursor
		if next.Ticket == "" {
			// Watchers find this out each at its own next update, which spreads their calls.
			j.changes, j.start = nil, next.Cursor
			continue
		}
		j.wake(next.Ticket)
		if next.Place > 0 {
			j.changes = append(j.changes, change{Cursor: next.Cursor, Place: next.Place})
		}
	}
	if excess := len(j.changes) - changesKept; excess > 0 {
		j.start, j.changes = j.changes[excess-1].Cursor, j.changes[excess:]
	}
}

// wake makes a ticket's watchers ask Redis at once. The caller holds the lock.
func (j *journal) wake(ticket string) {
	for _, w := range j.watchers[ticket] {
		select {
		case w.woken <- struct{}{}:
		default:
		}
	}
}

// update brings a snapshot up to date, and reports whether the changes in memory were enough.
func (j *journal) update(s *snapshot) bool {
	j.mu.RLock()
	changes, start, end, now := j.changes, j.start, j.end, j.roomState
	j.mu.RUnlock()
	if s.Cursor.compare(start) < 0 {
		return false
	}
	if s.Cursor.compare(end) > 0 {
		return true
	}
	first := sort.Search(len(changes), func(i int) bool { return changes[i].Cursor.compare(s.Cursor) > 0 })
	for _, vacated := range changes[first:] {
		if vacated.Place < s.Place {
			s.Position--
		}
	}
	s.Cursor, s.RoomState = end, now
	return true
}
