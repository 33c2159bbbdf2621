package waitroom

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	// syncInterval is how often a replica reads all rooms' settings, in one query.
	syncInterval = time.Second
	syncTimeout  = 10 * time.Second
	// A room with people in it is moved on more often than an empty one. Joining and
	// finishing move it on at once; these steps are for expiry, pace and the opening time.
	busyStep = 100 * time.Millisecond
	idleStep = 500 * time.Millisecond
)

// Run moves every room on until ctx ends: it admits, frees expired slots and drops silent
// holders. It outlasts faults of PostgreSQL and Redis. Every API replica runs it.
func (r *Rooms) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	var advancing sync.Map
	trouble := ops.Trouble{Task: "sync rooms"}
	defer trouble.Forget()
	for {
		trouble.Note(ctx, r.sync(ctx))
		for name := range r.knownRooms() {
			if _, started := advancing.LoadOrStore(name, true); !started {
				running.Go(func() {
					defer advancing.Delete(name)
					r.advance(ctx, name)
				})
			}
		}
		if ops.Sleep(ctx, syncInterval) != nil {
			return
		}
	}
}

// advance moves one room on for as long as it exists.
func (r *Rooms) advance(ctx context.Context, name string) {
	for r.mayExist(name) {
		var answer description
		err := r.eval(ctx, name, "advance", nil, &answer)
		if !errors.Is(err, ErrNoRoom) { // the next sync restores or forgets the room
			noteFailure(ctx, "advance rooms", name, err)
		}
		step := idleStep
		if err == nil {
			r.remember(answer.room(name))
			if answer.Statistics.Waiting+answer.Statistics.Inside > 0 {
				step = busyStep
			}
			if answer.Due != nil {
				step = min(step, time.Duration(*answer.Due)*time.Millisecond)
			}
		}
		if ops.Sleep(ctx, step) != nil {
			return
		}
	}
}

// noteFailure reports err, if any. All rooms share a task, so one that works must not clear another's failure.
func noteFailure(ctx context.Context, task, room string, err error) {
	if err != nil {
		ops.RequestTrouble(task).Note(ctx, fmt.Errorf("room %s: %w", room, err))
	}
}

// sync runs restoreAll once for all who ask at the same time.
func (r *Rooms) sync(ctx context.Context) error {
	done := r.syncs.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), syncTimeout)
		defer cancel()
		return r.restoreAll(ctx)
	})
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// restoreAll brings Redis up to date with PostgreSQL. It works from a fresh read, never from
// memory, since an emptied Redis has no version with which to turn old settings away.
func (r *Rooms) restoreAll(ctx context.Context) ([]record, error) {
	records, err := loadRecords(ctx, r.db)
	if err != nil {
		return nil, err
	}
	known := make(map[string]Room, len(records))
	r.mu.Lock()
	for _, saved := range records {
		if !saved.Deleted {
			known[saved.Name] = r.known[saved.Name]
		}
	}
	r.known = known
	r.mu.Unlock()

	// In a cluster one room's node may be away while the others answer.
	var failures []error
	for _, saved := range records {
		failures = append(failures, r.configure(ctx, saved))
	}
	return records, cmp.Or(failures...)
}

func (r *Rooms) mayExist(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, known := r.known[name]
	return known || r.known == nil
}

func (r *Rooms) remember(room Room) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.known[room.Name]; known {
		r.known[room.Name] = room
	}
}

func (r *Rooms) knownRooms() map[string]Room {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.known)
}
