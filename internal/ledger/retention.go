package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/fingerprint"
	"github.com/shelfrank/shelfrank/internal/postgres"
)

// Pruned counts what Prune deleted. ViewIDs include visitors.
type Pruned struct{ ViewIDs, Hours, DeadLetters int64 }

// Prune deletes working state that has had its time, in short transactions. Dead letters are kept for ever if lettersKept is 0.
func (l *Ledger) Prune(ctx context.Context, lettersKept time.Duration) (pruned Pruned, err error) {
	// A day that upkeep cannot pack must not keep everything else from being pruned.
	upkeep := l.Upkeep(ctx)
	if upkeep != nil && !errors.Is(upkeep, cells.ErrDamaged) {
		return pruned, upkeep
	}

	const oldHour = `grain = 'hour' and slot < extract(epoch from now() - $1::interval)::bigint`
	var uncounted, prints, printRows int64
	if err := l.pool.QueryRow(ctx, `select coalesce(sum(length(prints)), 0) / $2 from fingerprints where seen_at < now() - $1::interval`,
		l.shop.ViewIDsKept, fingerprint.Size).Scan(&prints); err != nil {
		return pruned, fmt.Errorf("count old fingerprints: %w", err)
	}
	for _, job := range []struct {
		table, condition string
		kept             time.Duration
		count            *int64
	}{
		{"view_ids", `seen_at < now() - $1::interval`, l.shop.ViewIDsKept, &pruned.ViewIDs},
		{"fingerprints", `seen_at < now() - $1::interval`, l.shop.ViewIDsKept, &printRows},
		{"journal", oldHour, hoursStored, &uncounted},
		{"packed_counts", oldHour, hoursStored, &uncounted},
		{"source_counts", oldHour, hoursStored, &uncounted},
		{"buckets", oldHour, hoursStored, &pruned.Hours},
		{"upkeep_cursors", oldHour, hoursStored, &uncounted},
		{"dead_letters", `rejected_at < now() - $1::interval`, lettersKept, &pruned.DeadLetters},
	} {
		if job.kept > 0 {
			if *job.count, err = postgres.DeleteInBatches(ctx, l.pool, job.table, job.condition, job.kept); err != nil {
				return pruned, err
			}
		}
	}
	if pruned.ViewIDs += prints; printRows > 0 {
		_, err = l.change(ctx, (*change).notePrintsDeleted)
	}
	return pruned, cmp.Or(err, upkeep)
}
