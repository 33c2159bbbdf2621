package waitroom

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"
)

// Watcher follows one ticket, and keeps it from ending in silence. It asks Redis only at the
// start and when the ticket changes state. One goroutine may use it.
type Watcher struct {
	rooms  *Rooms
	room   string
	ticket string
	feed   *feed
	woken  chan struct{}
	// waiting tells the feed's reader whether to vouch for the ticket.
	waiting atomic.Bool

	standing standing
	// stale means that Redis must be asked, and stays set while it cannot be reached.
	stale bool
}

// Watch starts to follow a ticket. The caller must Close the watcher.
func (r *Rooms) Watch(ctx context.Context, room, ticket string) (*Watcher, error) {
	if !roomName.MatchString(room) {
		return nil, ErrNoRoom
	}
	w := &Watcher{rooms: r, room: room, ticket: ticket, woken: make(chan struct{}, 1)}
	// Subscribing comes first, so that no change falls between the first look and the feed.
	r.subscribe(ctx, w)
	if err := w.look(ctx); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Ticket is the ticket as last seen.
func (w *Watcher) Ticket() Ticket { return w.standing.ticket() }

// Wait returns when the ticket changes state, or else after interval with its new position.
// While Redis is away the ticket stays as it was. The only error is that of ctx.
func (w *Watcher) Wait(ctx context.Context, interval time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-w.woken:
		w.stale = true
	case <-time.After(interval):
		w.stale = w.stale || !w.feed.carryForward(&w.standing)
	}
	if !w.stale {
		return nil
	}
	switch err := w.look(ctx); {
	case errors.Is(err, ErrNoRoom):
		w.standing = standing{Ticket: w.ticket, State: Ended, Reason: Deleted}
	case errors.Is(err, ErrNoTicket):
		w.standing = standing{Ticket: w.ticket, State: Ended, Reason: Lost}
	default:
		noteFailure(ctx, "follow rooms", w.room, err)
	}
	return ctx.Err()
}

func (w *Watcher) look(ctx context.Context) error {
	w.feed.mu.RLock()
	lease := w.feed.outlook.lease()
	w.feed.mu.RUnlock()
	now, err := w.rooms.show(ctx, w.room, w.ticket, lease)
	if err != nil {
		return err
	}
	w.standing, w.stale = now, false
	w.waiting.Store(now.State == Waiting)
	return nil
}

func (r *Rooms) subscribe(ctx context.Context, w *Watcher) {
	r.mu.Lock()
	defer r.mu.Unlock()
	w.feed = r.feeds[w.room]
	if w.feed == nil {
		ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
		w.feed = &feed{stop: stop, watchers: map[string][]*Watcher{}}
		r.feeds[w.room] = w.feed
		go r.follow(ctx, w.room, w.feed)
	}
	w.feed.mu.Lock()
	defer w.feed.mu.Unlock()
	w.feed.watchers[w.ticket] = append(w.feed.watchers[w.ticket], w)
}

// Close stops following the ticket. Its grace period begins.
func (w *Watcher) Close() {
	w.rooms.mu.Lock()
	defer w.rooms.mu.Unlock()
	f := w.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	f.watchers[w.ticket] = slices.DeleteFunc(f.watchers[w.ticket], func(other *Watcher) bool { return other == w })
	if len(f.watchers[w.ticket]) == 0 {
		delete(f.watchers, w.ticket)
	}
	if len(f.watchers) == 0 {
		f.stop()
		delete(w.rooms.feeds, w.room)
	}
}
