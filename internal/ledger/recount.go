package ledger

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
)

// Recount counts again the orders whose rate or whose products' parents have changed, and returns how many it
// looked at. Any number of processes may call it, and it goes on with what an interrupted call left.
func (l *Ledger) Recount(ctx context.Context) (orders int, err error) {
	r := recount{ledger: l}
	for _, step := range [...]func(context.Context) error{r.afterUpgrade, r.movedProducts, r.changedRates} {
		if err := step(ctx); err != nil {
			return r.orders, fmt.Errorf("count orders again: %w", err)
		}
	}
	return r.orders, nil
}

// RecountOrders counts some orders again, by the present rates and parents.
func (l *Ledger) RecountOrders(ctx context.Context, ids []string) error {
	return (&recount{ledger: l}).withIDs(ctx, ids)
}

// recount is one run of Recount.
type recount struct {
	ledger *Ledger
	orders int
	// unindexed is set for orders that format 1 stored.
	unindexed bool
}

// where counts again the orders that meet a condition.
func (r *recount) where(ctx context.Context, condition string, args ...any) error {
	return r.ledger.changeFacts(ctx, orderFacts, condition, args, func(c *change, ids []string) error {
		r.orders += len(ids)
		c.reindex = r.unindexed
		return c.reviseOrders(ctx, ids, func(string, *facts.Order) {})
	})
}

func (r *recount) withIDs(ctx context.Context, ids []string) error {
	for ids := range slices.Chunk(ids, 10*rowsPerChange) {
		if err := r.where(ctx, `id = any($1)`, ids); err != nil {
			return err
		}
	}
	return nil
}

// pending does the work that some rows of a table ask for, and then deletes them. It reports whether there were any.
func (r *recount) pending(ctx context.Context, table, condition string, do func(ids []int64) error) (found bool, err error) {
	rows, _ := r.ledger.pool.Query(ctx, `select id from `+table+` where `+condition)
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil || len(ids) == 0 {
		return false, err
	}
	if err := do(ids); err != nil {
		return true, err
	}
	_, err = r.ledger.pool.Exec(ctx, `delete from `+table+` where id = any($1)`, ids)
	return true, err
}

// afterUpgrade works out the families and counts every order again, once after an upgrade from format 1.
func (r *recount) afterUpgrade(ctx context.Context) error {
	_, err := r.pending(ctx, "family_recounts", `product is null`, func([]int64) error {
		if err := r.ledger.RewriteFamilies(ctx); err != nil {
			return err
		}
		r.unindexed = true
		defer func() { r.unindexed = false }()
		return r.where(ctx, `true`)
	})
	return err
}

func (r *recount) movedProducts(ctx context.Context) (err error) {
	// Products that move meanwhile are left to the next call, or a busy catalog feed would keep this one going.
	var last int64
	if err := r.ledger.pool.QueryRow(ctx, `select coalesce(max(id), 0) from family_recounts`).Scan(&last); err != nil {
		return err
	}
	next := fmt.Sprintf(`product is not null and id <= %d order by id limit %d`, last, rowsPerChange)
	for found := last > 0; found && err == nil; {
		found, err = r.pending(ctx, "family_recounts", next, func(pending []int64) error {
			var products []cells.Product
			if err := r.ledger.pool.QueryRow(ctx, `select array(select product from family_recounts where id = any($1))`, pending).Scan(&products); err != nil {
				return err
			}
			ids, err := r.ledger.ordersWith(ctx, products)
			if err != nil {
				return err
			}
			return r.withIDs(ctx, ids)
		})
	}
	return err
}

func (r *recount) changedRates(ctx context.Context) error {
	_, err := r.pending(ctx, "rate_recounts", `true`, func(pending []int64) error {
		return r.where(ctx, `id in (
			select o.id from rate_recounts r join foreign_orders o on o.currency = r.currency and o.day between r.first_day and r.last_day
			where r.id = any($1))`, pending)
	})
	return err
}
