package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Void withdraws one product's views, likes and further signals in a span of days. Its orders stay.
func (l *Ledger) Void(ctx context.Context, productID string, span ranking.Span, mode Mode, actor string) (Removed, error) {
	products, err := l.ProductsByID(ctx, productID)
	if err != nil {
		return Removed{}, err
	}
	if len(products) == 0 {
		return Removed{}, fmt.Errorf("void: no product has the id %q", productID)
	}
	product := products[0].Number
	from, until := l.Calendar.At(span.First, 0), l.Calendar.At(span.Last+1, 0)
	within := func(at int64) bool { return !time.Unix(0, at).Before(from) && time.Unix(0, at).Before(until) }
	removed, err := l.correct(ctx, mode, func(c *change, removed *Removed) error {
		c.writes.Queue(`delete from view_repeats where product = $1 and day between $2 and $3`, product, int32(span.First), int32(span.Last))
		c.record(actor, "void", fmt.Sprintf("%s from %s to %s", productID, span.First, span.Last))
		return errors.Join(
			c.voidSignals(ctx, product, span.Window(), removed),
			c.voidSignals(ctx, product, ranking.Window{Grain: ranking.Hours, First: from.Unix(), Last: until.Unix() - 1}, removed))
	})
	if err == nil {
		// An unlike at the same instant also overrides the like if it is sent again.
		removed.Likes, err = l.correctLikes(ctx, mode, `product = $1 and liked and at >= $2 and at < $3`, []any{product, from.UnixNano(), until.UnixNano()},
			func(known facts.Likes) facts.Likes {
				for i := range known {
					known[i].Liked = known[i].Liked && !within(known[i].At)
				}
				return known
			})
	}
	if err != nil {
		return removed, fmt.Errorf("void: %w", err)
	}
	return removed, nil
}

// voidSignals withdraws a product's views and the like from every bucket of a window.
func (c *change) voidSignals(ctx context.Context, product cells.Product, window ranking.Window, removed *Removed) error {
	err := readCounts(ctx, c.tx, c.allSeries(), window, []cells.Shard{product.Shard()}, c.version, func(b ranking.Bucket, _ origin, packed []byte) error {
		return cells.Unpack(packed, func(p cells.Product, counts ranking.Counts) {
			if p == product {
				removed.countSignal(b, counts)
				c.delta.withdrawFrom(b, p, ranking.Counts{Views: counts.Views})
			}
		})
	})
	if err != nil {
		return err
	}

	// An import that is undone later must not withdraw these views a second time.
	var (
		id     int64
		packed []byte
	)
	rows, _ := c.tx.Query(ctx, `select id, cells from source_counts where grain = $1 and slot between $2 and $3`, window.Grain, window.First, window.Last)
	_, err = pgx.ForEachRow(rows, []any{&id, &packed}, func() error {
		left, changed := cells.Packer{Bytes: []byte{}}, false
		err := cells.Unpack(packed, func(p cells.Product, counts ranking.Counts) {
			if p == product {
				counts.Views, changed = 0, true
			}
			left.Append(p, counts)
		})
		if changed {
			c.writes.Queue(`update source_counts set cells = $2 where id = $1`, id, left.Bytes)
		}
		return err
	})
	return err
}
