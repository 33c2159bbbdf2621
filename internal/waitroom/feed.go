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
	// followInterval is how often a room's feed is read. A blocking read would hold one of
	// the client's pooled connections for each room.
	followInterval = 40 * time.Millisecond
	followBatch    = 500
	vouchBatch     = 500
	// changesKept bounds the changes in memory. A watcher that falls further behind asks Redis.
	changesKept = 50_000
)

// cursor is the id of an entry in a room's feed.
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

// feed is a replica's one reader of a room. It runs while the room has watchers here, and
// keeps the recent changes, from which each works out its position without asking Redis.
type feed struct {
	stop context.CancelFunc

	mu       sync.RWMutex
	watchers map[string][]*Watcher // by ticket
	outlook  outlook
	// changes are all that happened after start, up to end. Elements are never overwritten.
	changes    []change
	start, end cursor
}

// follow reads the room's feed and vouches for its watchers until ctx ends.
func (r *Rooms) follow(ctx context.Context, room string, f *feed) {
	var vouched time.Time
	for {
		var answer struct {
			RestartAt *cursor
			Changes   []change
			Outlook   outlook
		}
		err := r.eval(ctx, room, "follow", args{"cursor": f.end, "count": followBatch}, &answer)
		switch {
		case isGone(err):
			f.restart(cursor{}, outlook{})
			err = nil
		case err != nil:
		case answer.RestartAt != nil:
			f.restart(*answer.RestartAt, answer.Outlook)
		default:
			f.add(answer.Changes, answer.Outlook)
			if lease := answer.Outlook.lease(); time.Since(vouched) >= lease {
				vouched = time.Now()
				err = r.vouch(ctx, room, f, lease)
			}
		}
		noteFailure(ctx, "follow rooms", room, err)
		if len(answer.Changes) < followBatch && ops.Sleep(ctx, followInterval) != nil {
			return
		}
	}
}

// lease is the time between two reports of the open streams. Each report covers the time
// until the next, so a buyer whose replica dies still has the whole grace period to reconnect.
func (o outlook) lease() time.Duration {
	return min(time.Duration(o.GraceSeconds)*time.Second/4, 5*time.Second)
}

func (r *Rooms) vouch(ctx context.Context, room string, f *feed, lease time.Duration) error {
	for tickets := range slices.Chunk(f.waitingTickets(), vouchBatch) {
		var answer struct{ Missing []string }
		if err := r.eval(ctx, room, "vouch", args{"tickets": tickets, "lease": lease.Milliseconds()}, &answer); err != nil {
			return err
		}
		// The feed has no entry for a ticket that Redis forgot by going back to a snapshot.
		f.mu.RLock()
		for _, ticket := range answer.Missing {
			f.wake(ticket)
		}
		f.mu.RUnlock()
	}
	return nil
}

func (f *feed) waitingTickets() []string {
	f.mu.RLock()
	defer f.mu.RUnlock()
	tickets := make([]string, 0, len(f.watchers))
	for ticket, watchers := range f.watchers {
		if slices.ContainsFunc(watchers, func(w *Watcher) bool { return w.waiting.Load() }) {
			tickets = append(tickets, ticket)
		}
	}
	return tickets
}

// restart begins anew at a cursor. Anything may have happened meanwhile, so all watchers ask Redis.
func (f *feed) restart(at cursor, now outlook) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if at == f.end {
		return
	}
	f.changes, f.start, f.end, f.outlook = nil, at, at, now
	for ticket := range f.watchers {
		f.wake(ticket)
	}
}

func (f *feed) add(changes []change, now outlook) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outlook = now
	for _, next := range changes {
		f.end = next.Cursor
		if next.Ticket == "" {
			// Watchers find this out each at its own next update, which spreads their calls.
			f.changes, f.start = nil, next.Cursor
			continue
		}
		f.wake(next.Ticket)
		if next.Place > 0 {
			f.changes = append(f.changes, change{Cursor: next.Cursor, Place: next.Place})
		}
	}
	if excess := len(f.changes) - changesKept; excess > 0 {
		f.start, f.changes = f.changes[excess-1].Cursor, f.changes[excess:]
	}
}

// wake makes a ticket's watchers ask Redis at once. The caller holds the lock.
func (f *feed) wake(ticket string) {
	for _, w := range f.watchers[ticket] {
		select {
		case w.woken <- struct{}{}:
		default:
		}
	}
}

// carryForward brings a standing up to date, and reports whether the changes in memory were enough.
func (f *feed) carryForward(s *standing) bool {
	f.mu.RLock()
	changes, start, end, now := f.changes, f.start, f.end, f.outlook
	f.mu.RUnlock()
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
	s.Cursor, s.Outlook = end, now
	return true
}
