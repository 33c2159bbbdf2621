package ledger

import (
	"context"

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

// correct runs do as one change, and rolls it back if it is a preview.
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

// countSignal adds one cell's views and the like to r. Hours and segments are skipped, since they repeat the whole shop's days.
func (r *Removed) countSignal(b ranking.Bucket, c ranking.Counts) {
	if b.Grain != ranking.Days || b.Series.Combination() != ranking.WholeShop {
		return
	}
	if b.Series.Signal() == ranking.CoreSignals {
		r.Views += c.Views
	} else {
		r.Signals += c.Views
	}
}
