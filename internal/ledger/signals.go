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
type signalLists map[seriesPlace]*[]int32

func (s signalLists) add(where seriesPlace, product int32) {
	list := s[where]
	if list == nil {
		list = new([]int32)
		s[where] = list
	}
	*list = append(*list, product)
}

// seriesMapper turns a batch's series into the ledger's. A signal that has been removed meanwhile has none.
type seriesMapper func(ranking.Series) (_ ranking.Series, found bool)

func (c *change) seriesMapperOf(b *Batch) seriesMapper {
	return func(own ranking.Series) (ranking.Series, bool) {
		signal, found := c.Signals.OfEventType(string(b.signalTypes[own.Signal()]))
		if !found {
			return 0, false
		}
		return ranking.SeriesOf(signal.Number, c.Segments.Number(b.segments[own.Combination()])), true
	}
}

// bookSignals counts a batch's views and the like. products are the numbers of its signalProducts.
func (c *change) bookSignals(ctx context.Context, b *Batch, products []cells.Product, outcome *facts.Outcome) error {
	seriesOf := c.seriesMapperOf(b)
	c.countSignals(b.plainSignals, products, seriesOf)

	identified, err := c.underShopKey(b)
	if err != nil {
		return err
	}
	return c.countUnlessRepeated(ctx, b.source, identified, products, seriesOf, outcome)
}

// underShopKey returns a copy of a batch's identified signals, with their fingerprints as they are stored.
// It leaves out those of a signal that was removed after the batch was built.
func (c *change) underShopKey(b *Batch) (identifiedSignals, error) {
	key, err := fingerprint.NewKey(c.userKey)
	if err != nil {
		return identifiedSignals{}, err
	}
	defined := make([]*ranking.Signal, len(b.signalTypes))
	for i, eventType := range b.signalTypes {
		defined[i], _ = c.Signals.OfEventType(string(eventType))
	}
	signals := slices.Clone(b.identified.signals)
	if slices.Contains(defined, nil) {
		signals = slices.DeleteFunc(signals, func(s identifiedSignal) bool { return defined[s.where.series.Signal()] == nil })
	}
	for i := range signals {
		s := &signals[i]
		// A fingerprint depends on the signal's number, so a signal that is removed and added again starts afresh.
		number := uint64(defined[s.where.series.Signal()].Number)
		s.prints[0], s.prints[1] = key.Apply(s.prints[0], number), key.Apply(s.prints[1], number)
	}
	return identifiedSignals{signals, b.identified.ids}, nil
}

// countSignals adds to the delta one cell for each place and product.
func (c *change) countSignals(lists signalLists, products []cells.Product, seriesOf seriesMapper) {
	counts := make([]int64, len(products))
	for where, list := range lists {
		series, found := seriesOf(where.series)
		if !found {
			continue
		}
		distinct := 0
		for _, index := range *list {
			counts[index]++
			if counts[index] == 1 {
				distinct++
			}
		}
		summed := make([]cells.Cell, 0, distinct)
		for _, index := range *list {
			if counts[index] > 0 {
				summed = append(summed, cells.Cell{Product: products[index], Counts: ranking.Counts{Views: counts[index]}})
				counts[index] = 0
			}
		}
		c.delta.signals = append(c.delta.signals, cellList{seriesPlace{where.place, series}, summed})
	}
}
