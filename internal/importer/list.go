package importer

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// Import is the record of one import.
type Import struct {
	ID         int        `json:"id"`
	Kind       Kind       `json:"kind"`
	State      string     `json:"state"` // unfinished, done, half undone or undone
	StartedAt  time.Time  `json:"startedAt"`
	From       *time.Time `json:"from"`
	Until      *time.Time `json:"until"`
	Files      []string   `json:"files"`
	Events     int64      `json:"events"` // the valid ones in its files, duplicates included
	Duplicates int64      `json:"duplicates"`
	Rejected   int64      `json:"rejected"`
}

// Undone is the State of an import of which nothing is left.
const Undone = "undone"

// List returns all imports, oldest first.
func (im *Importer) List(ctx context.Context) ([]Import, error) {
	rows, _ := im.Pool.Query(ctx, `
		select i.id, i.kind,
		       case when bool_and(f.state = 'undone') then 'undone' when bool_or(f.state = 'undoing') then 'half undone'
		            when bool_or(f.state = 'started') then 'unfinished' else 'done' end,
		       i.started_at, i.cut_from, i.cut_until, array_agg(f.name order by f.source),
		       sum(f.events)::bigint, sum(f.duplicates)::bigint, sum(f.rejected)::bigint
		from imports i join import_files f on f.import = i.id group by i.id order by i.id`)
	imports, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Import])
	if err != nil {
		return nil, fmt.Errorf("list imports: %w", err)
	}
	return imports, nil
}
