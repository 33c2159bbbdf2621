package feeds

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
)

// MaxFeeds is how many feeds a shop can have.
const MaxFeeds = 64

// ErrNoSuchFeed means that no feed has a name.
var ErrNoSuchFeed = errors.New("no such feed")

func noSuchFeed(name string) error { return fmt.Errorf("%w: %.80q", ErrNoSuchFeed, name) }

// Status is a feed and the outcome of its syncs.
type Status struct {
	Feed
	// SyncedAt is when the last successful sync ended.
	SyncedAt time.Time `json:"syncedAt,omitzero"`
	// OverdueSeconds is the time since the next one was due.
	OverdueSeconds int `json:"overdueSeconds"`
	// Error is why the last attempt failed, if it did.
	Error string `json:"error,omitempty"`
}

// Store holds a shop's feeds.
type Store struct{ Pool *pgxpool.Pool }

// Add stores a feed that has been Checked.
func (s Store) Add(ctx context.Context, f Feed) error {
	added, err := s.Pool.Exec(ctx, `insert into feeds (name, definition) select $1, $2 where (select count(*) from feeds) < $3`, f.Name, asJSON(f), MaxFeeds)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case refused && refusal.ConstraintName == "feeds_name_key":
		return fmt.Errorf("there is already a feed called %s; to change it, remove it and add it again", f.Name)
	case refused && refusal.ConstraintName == "feeds_field":
		return fmt.Errorf("another feed already sets the field %s of that index", f.Field)
	case refused && refusal.ConstraintName == "feeds_topic":
		return fmt.Errorf("another feed already writes to the topic %s, which has one value for each product", f.Topic)
	case err == nil && added.RowsAffected() == 0:
		return fmt.Errorf("a shop can have %d feeds; remove one first", MaxFeeds)
	}
	return err
}

// Remove deletes a feed with its record of what was sent. A sync that is under way stops at its next batch.
func (s Store) Remove(ctx context.Context, name string) error {
	removed, err := s.Pool.Exec(ctx, `delete from feeds where name = $1`, name)
	if err == nil && removed.RowsAffected() == 0 {
		return noSuchFeed(name)
	}
	return err
}

// Has returns nil if there is a feed with a name.
func (s Store) Has(ctx context.Context, name string) error {
	found, err := s.Pool.Exec(ctx, `select from feeds where name = $1`, name)
	if err == nil && found.RowsAffected() == 0 {
		return noSuchFeed(name)
	}
	return err
}

// List returns the feeds by name.
func (s Store) List(ctx context.Context) ([]Status, error) {
	rows, _ := s.Pool.Query(ctx, `
		select definition, synced_at, extract(epoch from now() - coalesce(synced_at, created_at))::integer, coalesce(error, '') from feeds order by name`)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (f Status, err error) {
		var (
			synced pgtype.Timestamptz
			age    int
		)
		err = row.Scan(&f.Feed, &synced, &age, &f.Error)
		f.SyncedAt, f.OverdueSeconds = synced.Time, max(0, age-f.EverySeconds)
		return f, err
	})
}
