package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// RewriteBucket stores what a bucket held at a recent version. The journal after that version stays and is taken
// in again by upkeep, so booking goes on meanwhile, and doing it twice changes nothing. Call Renew after repairs.
func (l *Ledger) RewriteBucket(ctx context.Context, b ranking.Bucket, at Version, counts *cells.Tally) error {
	err := pgx.BeginFunc(ctx, l.pool, func(tx pgx.Tx) error {
		// Pruning waits, so that a version which is found known keeps the journal after it.
		_, err := tx.Exec(ctx, `
			with unpruned as (select pg_advisory_xact_lock(`+pruneLock+`))
			insert into upkeep_cursors (series, grain, slot, packed_version, settled_version) select $1, $2, $3, $4, $4 from unpruned
			on conflict (series, grain, slot) do update set packed_version = $4, settled_version = $4`, b.Series, b.Grain, b.Slot, at)
		if err != nil {
			return err
		}
		if err := stillKnown(ctx, tx, at); err != nil {
			return err
		}
		if err := writePacked(ctx, tx, b, cells.AllShards, counts); err != nil || !HasRows(b) {
			return err
		}
		if _, err := tx.Exec(ctx, `delete from daily_counts where day = $1`, ranking.Day(b.Slot).Time()); err != nil {
			return err
		}
		return addToDailyCounts(ctx, tx, b, counts)
	})
	if err != nil {
		return fmt.Errorf("rewrite counts: %w", err)
	}

	earlier := TotalsOf(counts)
	_, err = l.change(ctx, func(c *change) error {
		totals := earlier
		var packed []byte
		rows, _ := c.tx.Query(ctx, `select cells from journal where series = $1 and grain = $2 and slot = $3 and version > $4`, b.Series, b.Grain, b.Slot, at)
		if _, err := pgx.ForEachRow(rows, []any{&packed}, func() error {
			return cells.Unpack(packed, func(p cells.Product, c ranking.Counts) { totals.Add(p, &c) })
		}); err != nil {
			return err
		}
		// The empty entry lets upkeep and followers reach the bucket's new version.
		c.writes.Queue(`insert into journal (series, grain, slot, version, cells) values ($1, $2, $3, $4, '')`, b.Series, b.Grain, b.Slot, c.version)
		c.writes.Queue(`
			insert into buckets (series, grain, slot, version, signals, units, checksum) values ($1, $2, $3, $4, $5, $6, $7)
			on conflict (series, grain, slot) do update set version = $4, signals = $5, units = $6, checksum = $7`,
			b.Series, b.Grain, b.Slot, c.version, totals.Signals, totals.Units, totals.Views.Stored())
		return stillKnown(ctx, c.tx, at)
	})
	if err != nil {
		return fmt.Errorf("rewrite totals: %w", err)
	}
	return nil
}

// RewriteProducts makes the columns of some products from their facts again.
func (l *Ledger) RewriteProducts(ctx context.Context, ids []string) error {
	for ids := range slices.Chunk(ids, rowsPerChange) {
		if err := l.rewriteProducts(ctx, ids); err != nil {
			return err
		}
	}
	return nil
}

func (l *Ledger) rewriteProducts(ctx context.Context, ids []string) error {
	_, err := l.change(ctx, func(c *change) error {
		var (
			stored   = map[string]facts.Product{}
			id       string
			encoded  []byte
			defaults = `version = $2`
		)
		for _, column := range CatalogColumns {
			defaults += ", " + column.Name + " = default"
		}
		rows, _ := c.tx.Query(ctx, `
			with emptied as (update products set `+defaults+` where id = any($1))
			delete from catalog_facts where id = any($1) returning id, facts`, ids, c.version)
		if _, err := pgx.ForEachRow(rows, []any{&id, &encoded}, func() (err error) {
			stored[id], err = facts.DecodeProduct(encoded)
			return err
		}); err != nil {
			return err
		}
		return c.reviseCatalog(ctx, ids, func(id string, _ facts.Product) facts.Product { return stored[id] })
	})
	return err
}

// InvalidateAll makes every process read the ledger afresh, as after a restore, since what it holds may have come
// from something damaged. Live and published boards are not served until they have been made again.
func (l *Ledger) InvalidateAll(ctx context.Context) error {
	_, err := l.change(ctx, func(c *change) error {
		c.forgetVersions()
		c.writes.Queue(`update boards set version = 0`)
		c.writes.Queue(`delete from folds`)
		c.stampParents()
		return nil
	})
	if err != nil {
		return fmt.Errorf("renew: %w", err)
	}
	return nil
}
