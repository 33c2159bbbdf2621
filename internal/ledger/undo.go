package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// UndoFile takes back exactly what one file booked, and returns what that was. A fact that also came from another source
// is kept, and one that the file had overridden counts again. If it is interrupted, call it again.
func (l *Ledger) UndoFile(ctx context.Context, source Source, mode Mode) (Removed, error) {
	if source == Kafka {
		return Removed{}, errors.New("withdraw: only a file can be withdrawn")
	}
	removed, err := l.bookedBy(ctx, source)
	if err != nil || mode == Preview {
		return removed, err
	}
	deleteRows := func(table string) func() error {
		return func() error {
			_, err := l.pool.Exec(ctx, `delete from `+table+` where source = $1 and source <> 0`, source)
			return err
		}
	}
	untilDone := func(step func(*change, context.Context, Source) (int, error)) func() error {
		return func() (err error) {
			for found := 1; found > 0 && err == nil; {
				_, err = l.change(ctx, func(c *change) (err error) {
					found, err = step(c, ctx, source)
					return err
				})
			}
			return err
		}
	}
	for _, step := range [...]func() error{
		// These two first, so that a view which arrives meanwhile is no duplicate of one that is going.
		deleteRows("view_ids"), func() error { return l.withdrawPrints(ctx, source) },
		untilDone((*change).withdrawSourceCounts),
		func() error { return l.withdrawLikes(ctx, source) },
		func() error { return l.withdrawOrders(ctx, source) },
		func() error { return l.withdrawCatalog(ctx, source, &removed) },
		untilDone((*change).countRepeats),
		deleteRows("view_repeats"), deleteRows("dead_letters"), deleteRows("coverage"),
		func() error {
			_, err := l.change(ctx, func(c *change) error { return c.removeSegments(ctx, source) })
			return err
		},
		untilDone((*change).removeProducts),
	} {
		if err := step(); err != nil {
			return removed, fmt.Errorf("withdraw: %w", err)
		}
	}
	return removed, nil
}

// bookedBy counts what a file has booked.
func (l *Ledger) bookedBy(ctx context.Context, source Source) (booked Removed, err error) {
	err = l.pool.QueryRow(ctx, `
		select (select count(*) from likes where source = $1 and source <> 0 and liked),
		       (select count(*) from order_facts where sources @> array[$1]),
		       (select count(*) from catalog_facts where sources @> array[$1]),
		       (select count(*) from dead_letters where source = $1 and source <> 0)`, source).
		Scan(&booked.Likes, &booked.Orders, &booked.Products, &booked.DeadLetters)
	if err != nil {
		return booked, fmt.Errorf("count a file's facts: %w", err)
	}
	var packed []byte
	b := ranking.Bucket{Grain: ranking.Days}
	rows, _ := l.pool.Query(ctx, `select series, cells from source_counts where source = $1 and grain = 'day' and series >> 8 = 0`, source)
	_, err = pgx.ForEachRow(rows, []any{&b.Series, &packed}, func() error {
		return cells.Unpack(packed, func(_ cells.Product, c ranking.Counts) {
			booked.countSignal(b, c)
			booked.Orders += c.Orders
		})
	})
	if err != nil {
		return booked, fmt.Errorf("count a file's views: %w", err)
	}
	return booked, nil
}

func (l *Ledger) withdrawLikes(ctx context.Context, source Source) error {
	_, err := l.correctLikes(ctx, Apply, `source = $1 and source <> 0`, []any{source}, func(known facts.Likes) facts.Likes { return known.Forget(source) })
	return err
}

const hasSource = `sources @> array[$1::integer]`

func (l *Ledger) withdrawOrders(ctx context.Context, source Source) error {
	return l.changeFacts(ctx, orderFacts, hasSource, []any{source}, func(c *change, ids []string) error {
		return c.reviseOrders(ctx, ids, func(_ string, o *facts.Order) { o.Forget(source) })
	})
}

func (l *Ledger) withdrawCatalog(ctx context.Context, source Source, removed *Removed) error {
	return l.changeFacts(ctx, catalogFacts, hasSource, []any{source}, func(c *change, ids []string) error {
		return c.reviseCatalog(ctx, ids, func(_ string, p facts.Product) facts.Product {
			p, stays := p.Forget(source)
			if stays {
				removed.NotRestored++
			}
			return p
		})
	})
}
