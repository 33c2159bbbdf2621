// Package waitroom keeps a fair line in front of a checkout.
//
// A room's settings are stored in PostgreSQL and copied to Redis. Its line lives in Redis
// alone, where every change is one call of one script, on Redis's clock. Replicas therefore
// need no leader: each moves every room on, and any of them may die.
package waitroom

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/singleflight"
)

// Rooms is one process's access to all waiting rooms. It is safe for concurrent use.
type Rooms struct {
	db     *pgxpool.Pool
	redis  redis.UniversalClient
	prefix string

	syncs singleflight.Group

	mu sync.Mutex
	// known holds the rooms in PostgreSQL as last seen, and is nil before the first sync.
	known    map[string]Room
	journals map[string]*journal
}

// New returns the rooms whose Redis keys start with prefix.
func New(db *pgxpool.Pool, client redis.UniversalClient, prefix string) *Rooms {
	return &Rooms{db: db, redis: client, prefix: prefix, journals: map[string]*journal{}}
}

// Room is a room's settings and how its line stands.
type Room struct {
	Name string `json:"room"`
	Settings
	Statistics
}

// Statistics describe a line. The totals start again if Redis loses it.
type Statistics struct {
	Waiting  int            `json:"waiting"`
	Inside   int            `json:"inside"`
	Joined   int            `json:"joined"`
	Admitted int            `json:"admitted"`
	Ended    map[Reason]int `json:"ended"`
	// AdmittedPerSecond is the measured pace, known only while a line is moving.
	AdmittedPerSecond *float64 `json:"admittedPerSecond"`
}

// description is a room as the script describes it.
type description struct {
	Settings   Settings
	Statistics Statistics
	// Due is the milliseconds until the room can next move on, if that is known.
	Due *int
}

func (d description) room(name string) Room {
	return Room{Name: name, Settings: d.Settings, Statistics: d.Statistics}
}

// Get describes one room.
func (r *Rooms) Get(ctx context.Context, name string) (Room, error) {
	var answer description
	err := r.call(ctx, name, "describe", nil, &answer)
	return answer.room(name), err
}

// List describes all rooms, by name.
func (r *Rooms) List(ctx context.Context) ([]Room, error) {
	records, err := r.restoreAll(ctx)
	if err != nil {
		return nil, err
	}
	rooms := []Room{}
	for _, record := range records {
		room, err := r.Get(ctx, record.Name)
		if errors.Is(err, ErrNoRoom) {
			continue
		}
		if err != nil {
			return nil, err
		}
		rooms = append(rooms, room)
	}
	return rooms, nil
}

// Put makes a room, or replaces its settings and keeps its line.
func (r *Rooms) Put(ctx context.Context, name string, settings Settings) (Room, error) {
	if err := checkName(name); err != nil {
		return Room{}, err
	}
	if err := settings.check(); err != nil {
		return Room{}, err
	}
	saved, err := saveRecord(ctx, r.db, name, settings)
	if err != nil {
		return Room{}, err
	}
	if err := r.apply(ctx, saved); err != nil {
		return Room{}, err
	}
	return r.Get(ctx, name)
}

// Change edits a room's settings. Concurrent changes do not undo one another.
func (r *Rooms) Change(ctx context.Context, name string, edit func(*Settings) error) (Room, error) {
	if !roomName.MatchString(name) {
		return Room{}, ErrNoRoom
	}
	saved, err := editRecord(ctx, r.db, name, edit)
	if err != nil {
		return Room{}, err
	}
	if err := r.apply(ctx, saved); err != nil {
		return Room{}, err
	}
	return r.Get(ctx, name)
}

// Delete ends a room with all its tickets and passes.
func (r *Rooms) Delete(ctx context.Context, name string) error {
	if !roomName.MatchString(name) {
		return ErrNoRoom
	}
	deleted, err := deleteRecord(ctx, r.db, name)
	if err != nil {
		return err
	}
	return r.apply(ctx, deleted)
}

// apply makes a saved change count at once, rather than at the next sync.
func (r *Rooms) apply(ctx context.Context, saved record) error {
	if err := r.configure(ctx, saved); err != nil {
		return fmt.Errorf("the change is saved, and takes effect once Redis answers: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.known[saved.Name]; r.known != nil && !known && !saved.Deleted {
		r.known[saved.Name] = Room{}
	}
	return nil
}

// configure copies a record to Redis, unless Redis has it or a newer one.
func (r *Rooms) configure(ctx context.Context, saved record) error {
	var opensAt int64
	if saved.Settings.OpensAt != nil {
		opensAt = saved.Settings.OpensAt.UnixMilli()
	}
	return r.eval(ctx, saved.Name, "configure", args{
		"version": saved.Version, "created": saved.Created, "deleted": saved.Deleted,
		"settings": saved.Settings, "opensAt": opensAt,
	}, nil)
}
