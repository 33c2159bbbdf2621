package fold

import (
	"fmt"
	"iter"
	"math"

	"github.com/shelfrank/shelfrank/internal/cells"
)

// tolerance is the share by which a list's value may differ from the exact sum.
const tolerance = 1e-4

// Differences yields each product that f does not hold as want does, and how. Both must have one plan and one day.
func (f *Fold) Differences(want *Fold) iter.Seq2[cells.Product, string] {
	return func(yield func(cells.Product, string) bool) {
		for at := range max(len(f.pages), len(want.pages)) {
			first := cells.Product(at * cells.PageSize)
			if f.pageOf(first) == nil && want.pageOf(first) == nil {
				continue
			}
			for offset := range cells.Product(cells.PageSize) {
				if how := f.difference(want, first+offset); how != "" && !yield(first+offset, how) {
					return
				}
			}
		}
	}
}

func (f *Fold) difference(want *Fold, p cells.Product) string {
	if f.Orders(p) != want.Orders(p) {
		return fmt.Sprintf("orders %d, should be %d", f.Orders(p), want.Orders(p))
	}
	if f.Has(p) != want.Has(p) {
		return fmt.Sprintf("has counts %t, should be %t", f.Has(p), want.Has(p))
	}
	for choice, halfLife := range f.halfLives {
		got, exact := f.Value(p, choice), want.Value(p, choice)
		if off := math.Abs(got - exact); off > tolerance*math.Abs(exact) || math.IsNaN(off) {
			return fmt.Sprintf("the sum at a half-life of %s days is %.6g, should be %.6g", halfLife, got, exact)
		}
	}
	return ""
}
