package ledger

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Mode says whether a correction is made or only shown.
type Mode bool

// The modes.
const (
	Preview Mode = false
	Apply   Mode = true
)

// Removed says what a correction takes out of the ledger.
type Removed struct {
	Views       int64 `json:"views"`
	Signals     int64 `json:"signals"` // beyond views
	Likes       int64 `json:"likes"`
	Orders      int64 `json:"orders"`
	Products    int64 `json:"products"` // whose catalog fields or name it had set
	DeadLetters int64 `json:"deadLetters"`
	// NotRestored counts the products that keep a value of an undone file; see facts.Product.Forget.
	NotRestored int64 `json:"notRestored"`
}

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

// countSignal adds to r what one cell of a day's bucket holds of views and the like. Segments repeat the whole shop's.
func (r *Removed) countSignal(b ranking.Bucket, c ranking.Counts) {
	switch {
	case b.Grain != ranking.Days || b.Series.Combination() != ranking.WholeShop:
	case b.Series.Signal() == ranking.CoreSignals:
		r.Views += c.Views
	default:
		r.Signals += c.Views
	}
}

// rowsPerChange is how many rows one transaction of a long correction handles, so that live booking goes on between them.
const rowsPerChange = 5000

// inChunks runs a query once, and hands do its rows in chunks that weigh rowsPerChange. Asking for
// the next rows anew each time would pass over those before them again and again.
func inChunks[T any](ctx context.Context, db Querier, query string, args []any, read func(pgx.CollectableRow) (_ T, weight int, _ error), do func([]T) error) error {
	var (
		chunk []T
		total int
	)
	rows, _ := db.Query(ctx, query, args...)
	defer rows.Close()
	for rows.Next() {
		row, weight, err := read(rows)
		if chunk, total = append(chunk, row), total+weight; err == nil && total >= rowsPerChange {
			err, chunk, total = do(chunk), nil, 0
		}
		if err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil || len(chunk) == 0 {
		return err
	}
	return do(chunk)
}

// changeFacts hands do the ids of a table's rows that meet a condition, in changes of a bounded size.
func (l *Ledger) changeFacts(ctx context.Context, table factsTable, condition string, args []any, do func(*change, []string) error) error {
	const bytesPerRow = 2000 // larger facts weigh as several rows
	read := func(row pgx.CollectableRow) (id string, weight int, err error) {
		err = row.Scan(&id, &weight)
		return id, 1 + weight/bytesPerRow, err
	}
	return inChunks(ctx, l.pool, `select id, length(facts) from `+string(table)+` where `+condition, args, read, func(ids []string) error {
		_, err := l.change(ctx, func(c *change) error { return do(c, ids) })
		return err
	})
}
