package oracle

import (
	"fmt"
	"math"
	"slices"
)

// Shown is an item of a list as shelfrank gives it. One that is filled in has no value.
type Shown struct {
	Product string
	Value   float64
	Filled  bool
}

// near allows the 0.01% by which a list's values may differ from the rule.
func near(got, want float64) bool { return math.Abs(got-want) <= 1e-4*want }

func (l List) index(product string) int {
	return slices.IndexFunc(l.Items, func(item ListItem) bool { return item.Product == product })
}

// Allows reports whether a product may have a rank, where those with nearly the same value may swap.
// Rank 0 stands for none within depth.
func (l List) Allows(product string, rank, depth int) bool {
	at := l.index(product)
	switch {
	case at < 0 || rank > min(depth, len(l.Items)):
		return rank == 0
	case rank == 0 && at >= depth:
		return true
	case rank == 0:
		rank = depth + 1
	}
	return rank <= len(l.Items) && l.Items[rank-1].Filler == l.Items[at].Filler && near(l.Items[rank-1].Value, l.Items[at].Value)
}

// Check says why got cannot be the list, cut at depth.
func (l List) Check(got []Shown, depth int) error {
	wanted := l.Items[:min(depth, len(l.Items))]
	if len(got) != len(wanted) {
		return fmt.Errorf("%d products, want %d:\n got %v\nwant %v", len(got), len(wanted), got, wanted)
	}
	seen := map[string]bool{}
	for i, item := range got {
		if seen[item.Product] || !l.Allows(item.Product, i+1, depth) || item.Filled != (wanted[i].Filler > 0) ||
			!item.Filled && !near(item.Value, l.Items[l.index(item.Product)].Value) {
			return fmt.Errorf("rank %d is wrong:\n got %v\nwant %v", i+1, got, wanted)
		}
		seen[item.Product] = true
	}
	return nil
}
