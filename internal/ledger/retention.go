package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/fingerprint"
	"github.com/shelfrank/shelfrank/internal/postgres"
)

// Pruned counts what Prune deleted. ViewIDs include visitors.
type Pruned struct{ ViewIDs, Hours, DeadLetters int64 }

// Prune deletes old view ids, hours and dead letters, in short transactions. Dead letters are kept for ever if lettersKept is 0.
func (l *Ledger) Prune(ctx context.Context, lettersKept time.Duration) (pruned Pruned, err error) {
	// A day that upkeep cannot pack must not keep everything else from being pruned.
	upkeepErr := l.Upkeep(ctx)
	if upkeepErr != nil && !errors.Is(upkeepErr, cells.ErrDamaged) {
		return pruned, upkeepErr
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
	pruned.ViewIDs += prints
	if printRows > 0 {
		_, err = l.change(ctx, (*change).notePrintsDeleted)
	}
	return pruned, cmp.Or(err, upkeepErr)
}

// pruneLock is the advisory lock that keeps the journal from being pruned.
const pruneLock = `hashtext('shelfrank prune')`

// pruneJournal forgets the versions older than kept, except the last of them, and the entries that
// no remaining version and no stored fold can need.
func (l *Ledger) pruneJournal(ctx context.Context, kept time.Duration) error {
	err := pgx.BeginTxFunc(ctx, l.pool, upkeepTx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			with horizon as (
				select max(version) as version from ledger_versions
				where version < `+clockVersion+` - $1 and (select pg_try_advisory_xact_lock(`+pruneLock+`))),
			forgotten as (delete from ledger_versions where version < (select version from horizon))
			delete from journal j using upkeep_cursors k
			where (j.series, j.grain, j.slot) = (k.series, k.grain, k.slot) and j.version <= (select version from horizon)
			  and j.version <= least(k.packed_version, case when k.series = 0 and k.grain = 'day' then k.settled_version end)
			  and not exists (select from folds f where f.series = j.series and f.shard = 0 and j.grain = 'day' and j.slot <= f.last_day and j.version > f.version)`,
			kept.Microseconds())
		return err
	})
	if err != nil {
		return fmt.Errorf("prune journal: %w", err)
	}
	return nil
}
