package ranking

import (
	"cmp"
	"fmt"
	"strings"
)

// CompareIDs breaks ties: the shorter id first, then the lower bytes, so that
// numeric ids stand in numeric order.
func CompareIDs(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// Measure is what a board ranks by.
type Measure string

// The measures.
const (
	ByScore   Measure = "score"
	ByUnits   Measure = "units"
	ByRevenue Measure = "revenue"
)

// ParseMeasure reads a measure in any case.
func ParseMeasure(text string) (Measure, error) {
	switch m := Measure(strings.ToLower(text)); m {
	case ByScore, ByUnits, ByRevenue:
		return m, nil
	}
	return "", fmt.Errorf("must be score, units or revenue, not %q", text)
}

// Value measures a product that gathered own in a period, and before in the day that carries over into it.
func (m Measure) Value(w Weights, own, before Counts) Value {
	switch m {
	case ByUnits:
		return Wide(own.Units).Mul(1e8)
	case ByRevenue:
		return own.Revenue.Mul(1e4)
	default:
		return w.Score(own, before)
	}
}
