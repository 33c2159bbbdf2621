package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// withdrawRows is how many rows one transaction of Withdraw handles, so that live booking goes on between them.
const withdrawRows = 5000

// Withdraw takes back exactly what one file booked, and returns what that was. What another source
// said too stays, and what the file had outweighed stands again. If it is interrupted, call it again.
func (l *Ledger) Withdraw(ctx context.Context, source Source, mode Mode) (Removed, error) {
	if source == Kafka {
		return Removed{}, errors.New("withdraw: only a file can be withdrawn")
	}
	removed, err := l.bookedBy(ctx, source)
	if err != nil || mode == Preview {
		return removed, err
	}

	// First, so that a view which arrives meanwhile is no duplicate of one that is going.
	if _, err := l.pool.Exec(ctx, `delete from view_ids where source = $1`, source); err != nil {
		return removed, fmt.Errorf("withdraw view ids: %w", err)
	}
	steps := []func(*change, context.Context, Source) (int, error){
		(*change).withdrawFactless, (*change).withdrawLikes, (*change).withdrawOrders, (*change).withdrawCatalog, (*change).countRepeats,
	}
	for _, step := range steps {
		for found := 1; found > 0; {
			if _, err := l.change(ctx, func(c *change) (err error) {
				found, err = step(c, ctx, source)
				return err
			}); err != nil {
				return removed, fmt.Errorf("withdraw: %w", err)
			}
		}
	}
	for _, table := range [...]string{"view_repeats", "dead_letters", "coverage"} {
		if _, err := l.pool.Exec(ctx, `delete from `+table+` where source = $1`, source); err != nil {
			return removed, fmt.Errorf("withdraw %s: %w", table, err)
		}
	}
	return removed, nil
}

func (l *Ledger) bookedBy(ctx context.Context, source Source) (booked Removed, err error) {
	err = l.pool.QueryRow(ctx, `
		select (select count(*) from likes where source = $1 and liked),
		       (select count(*) from order_facts where sources @> array[$1]),
		       (select count(*) from catalog_facts where sources @> array[$1]),
		       (select count(*) from dead_letters where source = $1)`, source).
		Scan(&booked.Likes, &booked.Orders, &booked.Products, &booked.DeadLetters)
	if err != nil {
		return booked, fmt.Errorf("count a file's facts: %w", err)
	}
	var packed []byte
	rows, _ := l.pool.Query(ctx, `select cells from source_counts where source = $1 and grain = 'day'`, source)
	_, err = pgx.ForEachRow(rows, []any{&packed}, func() error {
		return cells.Unpack(packed, func(_ cells.Product, c ranking.Counts) {
			booked.Views, booked.Orders = booked.Views+c.Views, booked.Orders+c.Orders
		})
	})
	if err != nil {
		return booked, fmt.Errorf("count a file's views: %w", err)
	}
	return booked, nil
}

func (c *change) withdrawFactless(ctx context.Context, source Source) (int, error) {
	var (
		bucket Bucket
		packed []byte
	)
	rows, _ := c.tx.Query(ctx, `
		delete from source_counts where id in (
			select id from (select id, sum(length(cells)) over (order by id) - length(cells) as bytes_before
			                from (select * from source_counts where source = $1 limit $2) s) s
			where bytes_before < 500000)
		returning grain, slot, cells`, source, withdrawRows)
	found, err := pgx.ForEachRow(rows, []any{&bucket.Grain, &bucket.Slot, &packed}, func() error {
		if bucket.Grain == Hours && bucket.Slot < int64(c.delta.placer.oldestHour) {
			return nil
		}
		return cells.Unpack(packed, func(p cells.Product, counts ranking.Counts) {
			c.delta.addCells(bucket, cells.Cell{Product: p, Counts: counts.Neg()})
		})
	})
	return int(found.RowsAffected()), err
}

func (c *change) withdrawLikes(ctx context.Context, source Source) (int, error) {
	keys, err := likeKeys(ctx, c.tx, `select user_id, product from likes where source = $1 and source <> 0 limit $2`, source, withdrawRows)
	if err != nil {
		return 0, err
	}
	_, err = c.reviseLikes(ctx, keys, func(_ likeKey, known likes) likes {
		return slices.DeleteFunc(known, func(l like) bool { return l.source == source })
	})
	return len(keys), err
}

func (c *change) withdrawOrders(ctx context.Context, source Source) (int, error) {
	ids, err := c.idsFrom(ctx, orderFacts, source)
	if err != nil {
		return 0, err
	}
	return len(ids), c.reviseOrders(ctx, ids, func(_ string, o *order) { o.forget(source) })
}

func (c *change) withdrawCatalog(ctx context.Context, source Source) (int, error) {
	ids, err := c.idsFrom(ctx, catalogFacts, source)
	if err != nil {
		return 0, err
	}
	return len(ids), c.reviseCatalog(ctx, ids, func(_ string, e entry) entry {
		return slices.DeleteFunc(e, func(fact catalogFact) bool { return fact.source == source })
	})
}

func (c *change) idsFrom(ctx context.Context, table factsTable, source Source) ([]string, error) {
	rows, _ := c.tx.Query(ctx, `select id from `+string(table)+` where sources @> array[$1::integer] limit $2`, source, withdrawRows)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
