package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// ErrRestoring means that a dump is still being loaded, so the tables do not yet agree with each other.
var ErrRestoring = errors.New("the database is being restored, or its restore did not finish")

// CheckNotRestoring returns ErrRestoring while a dump is being loaded.
func (l *Ledger) CheckNotRestoring(ctx context.Context) error { return checkNotRestoring(ctx, l.pool) }

// checkNotRestoring goes by the indexes: a restore creates every table first, and indexes each once its rows are in.
func checkNotRestoring(ctx context.Context, db Querier) error {
	rows, _ := db.Query(ctx, `
		select name from unnest('{ledger_head, ledger_versions, positions, products, order_facts, catalog_facts, likes, view_ids, fingerprints,
			coverage, dead_letters, buckets, upkeep_cursors, journal, packed_counts, daily_counts, boards, signals, segment_combinations,
			named_combinations, named_products, rates, foreign_orders, rate_recounts, erased_users, order_index, order_index_tail, family_recounts, lists, folds}'::text[]) name
		where to_regclass(name) is not null and not exists (select from pg_index where indrelid = to_regclass(name))`)
	unindexed, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("look for a restore: %w", err)
	}
	if len(unindexed) > 0 {
		return fmt.Errorf("%w: %s has no index", ErrRestoring, unindexed[0])
	}
	return nil
}
