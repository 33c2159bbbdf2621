package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Covers is a kind of event that cannot be told from its repeats for ever.
type Covers string

// The kinds whose times are tracked.
const (
	CoversViews  Covers = "views"
	CoversOrders Covers = "orders" // without an id
)

// Covered is the time from a source's first to its last such event in one day.
type Covered struct {
	Source      Source
	Kind        Covers
	First, Last time.Time
}

// Coverage returns, oldest first, when each source had views or id-less orders.
func (l *Ledger) Coverage(ctx context.Context) ([]Covered, error) {
	rows, _ := l.pool.Query(ctx, `select source, kind, first_at, last_at from coverage order by first_at`)
	covered, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Covered])
	if err != nil {
		return nil, fmt.Errorf("read coverage: %w", err)
	}
	return covered, nil
}

type coverage struct {
	spans   map[coverageKey]*[2]int64
	lastKey coverageKey
	last    *[2]int64
}

type coverageKey struct {
	day  ranking.Day
	kind Covers
}

func (c *coverage) note(kind Covers, day ranking.Day, at int64) {
	if key := (coverageKey{day, kind}); key != c.lastKey {
		if c.spans == nil {
			c.spans = map[coverageKey]*[2]int64{}
		}
		if c.spans[key] == nil {
			c.spans[key] = &[2]int64{at, at}
		}
		c.lastKey, c.last = key, c.spans[key]
	}
	c.last[0], c.last[1] = min(c.last[0], at), max(c.last[1], at)
}

func (c *coverage) queue(writes *pgx.Batch, source Source) {
	if len(c.spans) == 0 {
		return
	}
	var kinds []string
	var days, firsts, lasts []time.Time
	for key, span := range c.spans {
		kinds, days = append(kinds, string(key.kind)), append(days, key.day.Time())
		firsts, lasts = append(firsts, time.Unix(0, span[0])), append(lasts, time.Unix(0, span[1]))
	}
	writes.Queue(`
		insert into coverage as c (source, kind, day, first_at, last_at)
		select $1, * from unnest($2::text[], $3::date[], $4::timestamptz[], $5::timestamptz[])
		on conflict (source, kind, day) do update
		set first_at = least(c.first_at, excluded.first_at), last_at = greatest(c.last_at, excluded.last_at)`,
		source, kinds, days, firsts, lasts)
}
