package ledger

import (
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// signalCounts gathers views and the like at the cost of one lookup by text and four bytes each. They are most of all events.
type signalCounts struct {
	ids     []string
	indexes map[string]int32
	bySpot  map[spot]*[]int32
}

func (s *signalCounts) add(where spot, productID string) {
	if s.indexes == nil {
		s.indexes, s.bySpot = map[string]int32{}, map[spot]*[]int32{}
	}
	index, known := s.indexes[productID]
	if !known {
		index = int32(len(s.ids))
		s.ids, s.indexes[productID] = append(s.ids, productID), index
	}
	list := s.bySpot[where]
	if list == nil {
		list = new([]int32)
		s.bySpot[where] = list
	}
	*list = append(*list, index)
}

// renumber turns a batch's series into the ledger's. A signal that has been removed meanwhile has none.
type renumber func(ranking.Series) (_ ranking.Series, found bool)

func (c *change) renumbering(b *Batch) renumber {
	return func(own ranking.Series) (ranking.Series, bool) {
		signal, found := c.Signals.OfEventType(string(b.signalTypes[own.Signal()]))
		if !found {
			return 0, false
		}
		return ranking.SeriesOf(signal.Number, c.Segments.Number(b.segments[own.Combination()])), true
	}
}

// countSignals adds to the delta one cell for each spot and product.
func (c *change) countSignals(s *signalCounts, seriesOf renumber) {
	products, counts := make([]cells.Product, len(s.ids)), make([]int64, len(s.ids))
	for i, id := range s.ids {
		products[i] = c.numbers.byID[id]
	}
	var folded []cells.Cell
	for where, list := range s.bySpot {
		series, found := seriesOf(where.series)
		if !found {
			continue
		}
		for _, index := range *list {
			counts[index]++
		}
		folded = folded[:0]
		for _, index := range *list {
			if counts[index] > 0 {
				folded = append(folded, cells.Cell{Product: products[index], Counts: ranking.Counts{Views: counts[index]}})
				counts[index] = 0
			}
		}
		c.delta.addAt(spot{where.place, series}, folded...)
	}
}
