package ledger

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/fingerprint"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// signalLists hold views and the like in four bytes each: the index of the product in a list of products. They are most of all events.
type signalLists map[spot]*[]int32

func (s signalLists) add(where spot, product int32) {
	list := s[where]
	if list == nil {
		list = new([]int32)
		s[where] = list
	}
	*list = append(*list, product)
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

// bookSignals counts a batch's views and the like.
func (c *change) bookSignals(ctx context.Context, b *Batch, outcome *facts.Outcome) error {
	products, seriesOf := make([]cells.Product, len(b.signalProducts)), c.renumbering(b)
	for i, id := range b.signalProducts {
		products[i] = c.numbers.byID[id]
	}
	c.countSignals(b.plainSignals, products, seriesOf)

	key, err := fingerprint.NewKey(c.userKey)
	if err != nil {
		return err
	}
	// Prints go by the signal's number, so that a signal which is removed and added again starts afresh.
	numbers := make([]uint64, len(b.signalTypes))
	for i, eventType := range b.signalTypes {
		signal, _ := c.Signals.OfEventType(string(eventType))
		numbers[i] = uint64(signal.Number)
	}
	signals := slices.Clone(b.marked.signals)
	for i := range signals {
		for j, p := range signals[i].prints {
			signals[i].prints[j] = key.Apply(p, numbers[signals[i].where.series.Signal()])
		}
	}
	return c.countOnce(ctx, b.source, markedSignals{signals, b.marked.ids}, products, seriesOf, outcome)
}

// countSignals adds to the delta one cell for each spot and product.
func (c *change) countSignals(lists signalLists, products []cells.Product, seriesOf renumber) {
	counts := make([]int64, len(products))
	for where, list := range lists {
		series, found := seriesOf(where.series)
		if !found {
			continue
		}
		distinct := 0
		for _, index := range *list {
			if counts[index]++; counts[index] == 1 {
				distinct++
			}
		}
		folded := make([]cells.Cell, 0, distinct)
		for _, index := range *list {
			if counts[index] > 0 {
				folded = append(folded, cells.Cell{Product: products[index], Counts: ranking.Counts{Views: counts[index]}})
				counts[index] = 0
			}
		}
		c.delta.folded = append(c.delta.folded, foldedCells{spot{where.place, series}, folded})
	}
}
