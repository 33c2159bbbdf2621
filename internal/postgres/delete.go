package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// DeleteInBatches deletes the rows that meet a condition on $1, in short transactions, and returns how many there were.
func DeleteInBatches(ctx context.Context, pool *pgxpool.Pool, table, condition string, arg any) (total int64, err error) {
	const batch = 50_000
	for {
		result, err := pool.Exec(ctx, `delete from `+table+` where ctid = any(array(select ctid from `+table+` where `+condition+` limit $2))`, arg, batch)
		if err != nil {
			return total, fmt.Errorf("prune %s: %w", table, err)
		}
		ops.Progress(ctx)
		total += result.RowsAffected()
		if result.RowsAffected() < batch {
			return total, nil
		}
	}
}
