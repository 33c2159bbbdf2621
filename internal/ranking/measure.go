package ranking

import (
	"fmt"
	"strings"
)

// Measure is what a board ranks by.
type Measure string

// The measures.
const (
	ByScore   Measure = "score"
	ByOrders  Measure = "orders"
	ByUnits   Measure = "units"
	ByRevenue Measure = "revenue"
)

// salesWorth is what counts are worth to each measure but the score.
var salesWorth = map[Measure]Worth{
	ByOrders:  {Orders: point},
	ByUnits:   {Units: point},
	ByRevenue: {Revenue: point / int64(One)},
}

// ParseMeasure reads a measure in any case.
func ParseMeasure(text string) (Measure, error) {
	m := Measure(strings.ToLower(text))
	if _, known := salesWorth[m]; !known && m != ByScore {
		return "", fmt.Errorf("must be score, orders, units or revenue, not %q", text)
	}
	return m, nil
}
