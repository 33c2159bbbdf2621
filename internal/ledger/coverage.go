package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Covers is a kind of event whose repeats cannot always be detected, so an import must not overlap them.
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

// Coverage returns, oldest first, when each source had views or orders without an id.
func (l *Ledger) Coverage(ctx context.Context) ([]Covered, error) {
	rows, _ := l.pool.Query(ctx, `select source, kind, first_at, last_at from coverage order by first_at`)
	covered, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Covered])
	if err != nil {
		return nil, fmt.Errorf("read coverage: %w", err)
	}
	return covered, nil
}

// coverage is the first and last instant of one kind of event in each day.
type coverage map[ranking.Day]*[2]int64

func (c coverage) note(day ranking.Day, at int64) {
	if span := c[day]; span != nil {
		span[0], span[1] = min(span[0], at), max(span[1], at)
	} else {
		c[day] = &[2]int64{at, at}
	}
}

func (c coverage) queue(writes *pgx.Batch, source Source, kind Covers) {
	if len(c) == 0 {
		return
	}
	var days, firsts, lasts []time.Time
	for day, span := range c {
		days, firsts, lasts = append(days, day.Time()), append(firsts, time.Unix(0, span[0])), append(lasts, time.Unix(0, span[1]))
	}
	writes.Queue(`
		insert into coverage as c (source, kind, day, first_at, last_at)
		select $1, $2, * from unnest($3::date[], $4::timestamptz[], $5::timestamptz[])
		on conflict (source, kind, day) do update
		set first_at = least(c.first_at, excluded.first_at), last_at = greatest(c.last_at, excluded.last_at)`,
		source, string(kind), days, firsts, lasts)
}
