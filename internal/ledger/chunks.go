package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// rowsPerChange is how many rows one transaction of a long correction handles, so that live booking goes on between them.
const rowsPerChange = 5000

// inChunks runs a query once, and hands do its rows in chunks that weigh rowsPerChange. Asking for
// the next rows anew each time would pass over those before them again and again.
func inChunks[T any](ctx context.Context, db Querier, query string, args []any, read func(pgx.CollectableRow) (_ T, weight int, _ error), do func([]T) error) error {
	var (
		chunk []T
		total int
	)
	rows, _ := db.Query(ctx, query, args...)
	defer rows.Close()
	for rows.Next() {
		row, weight, err := read(rows)
		if err != nil {
			return err
		}
		chunk, total = append(chunk, row), total+weight
		if total >= rowsPerChange {
			if err := do(chunk); err != nil {
				return err
			}
			chunk, total = nil, 0
		}
	}
	if err := rows.Err(); err != nil || len(chunk) == 0 {
		return err
	}
	return do(chunk)
}

// changeFacts hands do the ids of a table's rows that meet a condition, in changes of a bounded size.
func (l *Ledger) changeFacts(ctx context.Context, table factsTable, condition string, args []any, do func(*change, []string) error) error {
	const bytesPerRow = 2000 // larger facts weigh as several rows
	read := func(row pgx.CollectableRow) (id string, weight int, err error) {
		err = row.Scan(&id, &weight)
		return id, 1 + weight/bytesPerRow, err
	}
	return inChunks(ctx, l.pool, `select id, length(facts) from `+string(table)+` where `+condition, args, read, func(ids []string) error {
		_, err := l.change(ctx, func(c *change) error { return do(c, ids) })
		return err
	})
}
