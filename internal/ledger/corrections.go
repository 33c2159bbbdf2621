package ledger

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Removed says what a correction takes out of the ledger.
type Removed struct {
	Views       int64 `json:"views"`
	Likes       int64 `json:"likes"`
	Orders      int64 `json:"orders"`
	Products    int64 `json:"products"` // whose catalog fields or name it had set
	DeadLetters int64 `json:"deadLetters"`
}

// Mode says whether a correction is made or only shown.
type Mode bool

// The modes.
const (
	Preview Mode = false
	Apply   Mode = true
)

func (l *Ledger) correct(ctx context.Context, mode Mode, do func(*change, *Removed) error) (removed Removed, err error) {
	_, err = l.change(ctx, func(c *change) error {
		removed = Removed{}
		if err := do(c, &removed); err != nil || mode == Apply {
			return err
		}
		return errPreview
	})
	return removed, err
}

// Void withdraws one product's views and likes in a span of days. Its orders stay.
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
	// Likes have no index by product, so they are found before the ledger is locked.
	keys, err := likeKeys(ctx, l.pool, `select distinct user_id, product from likes where product = $1 and liked`, product)
	if err != nil {
		return Removed{}, err
	}

	removed, err := l.correct(ctx, mode, func(c *change, removed *Removed) (err error) {
		if removed.Views, err = c.voidViews(ctx, product, DayWindow(span)); err != nil {
			return err
		}
		if _, err = c.voidViews(ctx, product, Window{Hours, from.Unix(), until.Unix() - 1}); err != nil {
			return err
		}
		c.writes.Queue(`delete from view_repeats where product = $1 and day between $2 and $3`, product, int32(span.First), int32(span.Last))
		// An unlike at the same instant also outweighs the like if it is sent again.
		gained, err := c.reviseLikes(ctx, keys, func(_ likeKey, known likes) likes {
			for i := range known {
				known[i].liked = known[i].liked && !within(known[i].at)
			}
			return known
		})
		removed.Likes = -gained
		c.record(actor, "void", fmt.Sprintf("%s from %s to %s", productID, span.First, span.Last))
		return err
	})
	if err != nil {
		return removed, fmt.Errorf("void: %w", err)
	}
	return removed, nil
}

func (c *change) voidViews(ctx context.Context, product cells.Product, window Window) (total int64, err error) {
	err = readCounts(ctx, c.tx, window, []cells.Shard{product.Shard()}, c.version, func(slot int64, _ bool, packed []byte) error {
		return cells.Unpack(packed, func(p cells.Product, counts ranking.Counts) {
			if p == product {
				total += counts.Views
				c.delta.addCells(Bucket{window.Grain, slot}, cells.Cell{Product: p, Counts: ranking.Counts{Views: -counts.Views}})
			}
		})
	})
	if err != nil {
		return 0, err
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
	return total, err
}

// Erase removes all that names a user: likes, which stop counting, and dead letters.
// Orders are stored without their user.
func (l *Ledger) Erase(ctx context.Context, userID string, mode Mode) (Removed, error) {
	letters, err := l.deadLettersNaming(ctx, userID)
	if err != nil {
		return Removed{}, fmt.Errorf("erase: %w", err)
	}
	removed, err := l.correct(ctx, mode, func(c *change, removed *Removed) error {
		keys, err := likeKeys(ctx, c.tx, `select distinct user_id, product from likes where user_id = $1`, userID)
		if err != nil {
			return err
		}
		gained, err := c.reviseLikes(ctx, keys, func(likeKey, likes) likes { return nil })
		removed.Likes, removed.DeadLetters = -gained, int64(len(letters))
		c.writes.Queue(`delete from dead_letters where id = any($1)`, letters)
		return err
	})
	if err != nil {
		return removed, fmt.Errorf("erase: %w", err)
	}
	return removed, nil
}

// deadLettersNaming searches text, since a dead letter may be in any shape or none. A short id such
// as 7 counts only as the value of a field that is named like a user's; a long one counts anywhere.
func (l *Ledger) deadLettersNaming(ctx context.Context, userID string) ([]int64, error) {
	const distinctive = 8
	before := `(?i:user|customer|anonymous|client|uid)[\w .-]*[\\"']*\s*[:=]\s*[\\"']*`
	if len(userID) >= distinctive {
		before = `(^|[^\w.@-])`
	}
	names, err := regexp.Compile(before + regexp.QuoteMeta(userID) + `(\.0)?($|[^\w.@-])`)
	if err != nil {
		return nil, err
	}
	var (
		ids              []int64
		id               int64
		payload, headers []byte
	)
	rows, _ := l.pool.Query(ctx, `
		select id, payload, convert_to(headers::text, 'UTF8') from dead_letters
		where position(convert_to($1, 'UTF8') in payload) > 0 or strpos(headers::text, $1) > 0`, userID)
	_, err = pgx.ForEachRow(rows, []any{&id, &payload, &headers}, func() error {
		if slices.ContainsFunc([][]byte{payload, headers}, names.Match) {
			ids = append(ids, id)
		}
		return nil
	})
	return ids, err
}
