package waitroom

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"
)

// Watcher follows one ticket, and keeps its grace period from running. It asks Redis only at the
// start and when the ticket changes state. One goroutine may use it.
type Watcher struct {
	rooms   *Rooms
	room    string
	ticket  string
	journal *journal
	woken   chan struct{}
	// waiting tells the journal's reader whether to renew the ticket.
	waiting atomic.Bool

	snapshot    snapshot
	refreshedAt time.Time
	// stale means that Redis must be asked, and stays set while it cannot be reached.
	stale bool
}

// Watch starts to follow a ticket. The caller must Close the watcher.
func (r *Rooms) Watch(ctx context.Context, room, ticket string) (*Watcher, error) {
	if !roomName.MatchString(room) {
		return nil, ErrNoRoom
	}
	w := &Watcher{rooms: r, room: room, ticket: ticket, woken: make(chan struct{}, 1)}
	// Subscribing comes first, so that no change falls between the first read and the journal.
	r.subscribe(ctx, w)
	if err := w.refresh(ctx); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Ticket is the ticket as last seen.
func (w *Watcher) Ticket() Ticket { return w.snapshot.ticket() }

// Grace is the room's grace period as last seen.
func (w *Watcher) Grace() time.Duration { return w.snapshot.RoomState.grace() }

// ConfirmedSince reports whether Redis has confirmed the ticket after the given time.
func (w *Watcher) ConfirmedSince(since time.Time) bool {
	w.journal.mu.RLock()
	defer w.journal.mu.RUnlock()
	return !w.stale && (w.refreshedAt.After(since) || w.journal.readAt.After(since))
}

// Wait returns when the ticket changes state, or else after interval with its new position.
// While Redis is away the ticket stays as it was. The only error is that of ctx.
func (w *Watcher) Wait(ctx context.Context, interval time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-w.woken:
		w.stale = true
	case <-time.After(interval):
		w.stale = w.stale || !w.journal.update(&w.snapshot)
	}
	if !w.stale {
		return nil
	}
	switch err := w.refresh(ctx); {
	case errors.Is(err, ErrNoRoom):
		w.snapshot = snapshot{Ticket: w.ticket, State: Ended, Reason: Deleted}
	case errors.Is(err, ErrNoTicket):
		w.snapshot = snapshot{Ticket: w.ticket, State: Ended, Reason: Lost}
	default:
		noteFailure(ctx, "follow rooms", w.room, err)
	}
	return ctx.Err()
}

func (w *Watcher) refresh(ctx context.Context) error {
	w.journal.mu.RLock()
	lease := w.journal.roomState.lease()
	w.journal.mu.RUnlock()
	now, err := w.rooms.show(ctx, w.room, w.ticket, lease)
	if err != nil {
		return err
	}
	w.snapshot, w.refreshedAt, w.stale = now, time.Now(), false
	w.waiting.Store(now.State == Waiting)
	return nil
}

func (r *Rooms) subscribe(ctx context.Context, w *Watcher) {
	r.mu.Lock()
	defer r.mu.Unlock()
	w.journal = r.journals[w.room]
	if w.journal == nil {
		ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
		w.journal = &journal{stop: stop, watchers: map[string][]*Watcher{}}
		r.journals[w.room] = w.journal
		go r.follow(ctx, w.room, w.journal)
	}
	w.journal.mu.Lock()
	defer w.journal.mu.Unlock()
	w.journal.watchers[w.ticket] = append(w.journal.watchers[w.ticket], w)
}

// Close stops following the ticket. Its grace period begins.
func (w *Watcher) Close() {
	w.rooms.mu.Lock()
	defer w.rooms.mu.Unlock()
	j := w.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	j.watchers[w.ticket] = slices.DeleteFunc(j.watchers[w.ticket], func(other *Watcher) bool { return other == w })
	if len(j.watchers[w.ticket]) == 0 {
		delete(j.watchers, w.ticket)
	}
	if len(j.watchers) == 0 {
		j.stop()
		delete(w.rooms.journals, w.room)
	}
}
