package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
)

// Retention says how long records are kept. Zero is for ever.
type Retention struct {
	Runs        time.Duration
	DeadLetters time.Duration
}

// Pruned counts the rows that Prune deleted.
type Pruned struct {
	ViewIDs     int64 `json:"viewIds"`
	Hours       int64 `json:"hours"`
	Runs        int64 `json:"runs"`
	DeadLetters int64 `json:"deadLetters"`
}

// abandonedAfter is longer than any run that is alive can last.
const abandonedAfter = 24 * time.Hour

// Prune deletes working state that has had its time, in short transactions.
func (l *Ledger) Prune(ctx context.Context, keep Retention) (pruned Pruned, err error) {
	// A day that upkeep cannot pack must not keep everything else from being pruned.
	upkeep := l.Upkeep(ctx)
	if upkeep != nil && !errors.Is(upkeep, cells.ErrDamaged) {
		return pruned, upkeep
	}
	if err := l.closeAbandonedRuns(ctx); err != nil {
		return pruned, err
	}

	const oldHour = `grain = 'hour' and slot < extract(epoch from now() - $1::interval)::bigint`
	var uncounted int64
	for _, job := range []struct {
		table, condition string
		kept             time.Duration
		count            *int64
	}{
		{"view_ids", `seen_at < now() - $1::interval`, l.shop.ViewIDsKept, &pruned.ViewIDs},
		{"journal", oldHour, hoursStored, &uncounted},
		{"segments", oldHour, hoursStored, &uncounted},
		{"source_counts", oldHour, hoursStored, &uncounted},
		{"buckets", oldHour, hoursStored, &pruned.Hours},
		{"bucket_upkeep", oldHour, hoursStored, &uncounted},
		{"runs", `started_at < now() - $1::interval`, keep.Runs, &pruned.Runs},
		{"dead_letters", `rejected_at < now() - $1::interval`, keep.DeadLetters, &pruned.DeadLetters},
	} {
		const batch = 50_000
		for deleted := int64(batch); job.kept > 0 && deleted == batch; {
			result, err := l.pool.Exec(ctx,
				`delete from `+job.table+` where ctid = any(array(select ctid from `+job.table+` where `+job.condition+` limit $2))`, job.kept, batch)
			if err != nil {
				return pruned, fmt.Errorf("prune %s: %w", job.table, err)
			}
			deleted = result.RowsAffected()
			*job.count += deleted
		}
	}
	return pruned, upkeep
}

// closeAbandonedRuns cleans up after workflows that were terminated, and so could not.
func (l *Ledger) closeAbandonedRuns(ctx context.Context) error {
	runs, err := l.Runs(ctx, RunFilter{Status: Running})
	if err != nil {
		return fmt.Errorf("find abandoned runs: %w", err)
	}
	for _, run := range runs {
		if time.Since(run.Started) > abandonedAfter {
			if err := l.FinishRun(ctx, run.ID, Failed, "the workflow was terminated or lost"); err != nil {
				return err
			}
		}
	}
	return nil
}
