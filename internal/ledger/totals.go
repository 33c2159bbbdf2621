package ledger

import (
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Totals sum up a bucket's counts. They are stored in its row of the table buckets.
type Totals struct {
	Signals, Units int64 // if both are 0, the bucket has no data
	Views          cells.Checksum
}

// Add takes in one product's counts.
func (t *Totals) Add(p cells.Product, c *ranking.Counts) {
	t.Signals += c.Views + c.Likes + c.Orders
	t.Units += c.Units
	t.Views += cells.ChecksumOf(p, c.Views)
}

// TotalsOf returns the totals of a bucket with these counts.
func TotalsOf(counts *cells.Tally) (t Totals) {
	for p, c := range counts.All() {
		t.Add(p, &c)
	}
	return t
}
