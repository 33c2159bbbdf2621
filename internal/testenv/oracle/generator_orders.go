package oracle

import (
	"slices"
	"time"
)

// fill gives an order, or an update of the whole order, its items. Some have a discount on them all.
func (g *Generator) fill(e Event) Event {
	for range 1 + g.random.IntN(3) {
		e.Items = append(e.Items, g.orderItem(g.product()))
	}
	if g.oneIn(5) {
		e.Discount = pick(g, "0", "1", "3.3333", "10")
		for i := range e.Items {
			e.Items[i].Quantity, e.Items[i].FinalAmount = pick(g, "1", "3"), pick(g, "10", "19.99", "33.33335")
		}
	}
	return e
}

func (g *Generator) orderItem(product string) Item {
	item := Item{Product: product, Quantity: pick(g, "", "1", "2", "3", "3", "7", "7", "0", "-1", "-2")}
	switch g.random.IntN(8) {
	case 0:
	case 1:
		item.UnitPrice, item.Discount, item.FinalAmount = "19.99", pick(g, "2.5", "19.99"), pick(g, "", "", "15")
	case 2, 3:
		item.UnitPrice = g.amount()
	default:
		item.FinalAmount = g.amount()
	}
	return item
}

// followUp turns e into a cancel, a refund, an update or another version of order.
func (g *Generator) followUp(e, order Event) Event {
	e.Order = order.Order
	product := func() string { return pick(g, order.Items...).Product }
	// An order's events often share their times, to try the rules for ties.
	if earlier := pick(g, g.pastOf(order)...); g.oneIn(4) {
		e.At = earlier.At
		if (earlier.Type == OrderUpdated || earlier.Type == LineUpdated) && len(earlier.Items) == 1 && g.oneIn(2) {
			earlier.Items = slices.Clone(earlier.Items)
			earlier.Items[0].Product = g.product()
			return earlier
		}
	}
	switch roll := g.random.IntN(20); {
	case roll < 2:
		e.Type = pick(g, Cancelled, Expired)
	case roll < 5:
		e.Type, e.ID = pick(g, Cancelled, Expired), pick(g, "", g.id("c"))
		for _, id := range slices.Compact([]string{product(), product()}) {
			e.Items = append(e.Items, pick(g, Item{Product: id}, Item{Product: id, Quantity: pick(g, "1", "2")}, Item{Product: id, Quantity: "1", FinalAmount: "4"}))
		}
	case roll < 10:
		e.Type, e.ID = Refunded, g.id("r")
		for range pick(g, 0, 1, 1, 1, 1, 2, 2) {
			e.Items = append(e.Items, g.refundItem(product()))
		}
	case roll < 14:
		e.Type, e.PlacedAt = OrderUpdated, g.placedAt(order)
		if e.Items = pick(g, nil, []Item{}, []Item{g.orderItem(product())}, order.Items, order.Items); g.oneIn(3) {
			e.Items = nil
			e = g.fill(e)
		}
	case roll < 17:
		e.Type, e.PlacedAt, e.Line = LineUpdated, g.placedAt(order), pick(g, "1", "2", "x")
		e.Items = []Item{g.orderItem(pick(g, product(), product(), g.product()))}
	default:
		e.Type, e.At, e.Items = Ordered, pick(g, e.At, order.At), slices.Clone(order.Items)
		e.Items[0] = g.orderItem(e.Items[0].Product)
	}
	return e
}

// pastOf returns an order and its recent events.
func (g *Generator) pastOf(order Event) []Event {
	return append(slices.DeleteFunc(slices.Clone(g.past), func(e Event) bool { return e.Order != order.Order }), order)
}

func (g *Generator) placedAt(order Event) time.Time {
	return pick(g, time.Time{}, time.Time{}, order.At, order.At.Add(-25*time.Hour))
}

func (g *Generator) refundItem(product string) Item {
	return pick(g,
		Item{Product: product},
		Item{Product: product, Quantity: pick(g, "1", "2")},
		Item{Product: product, FinalAmount: g.amount()},
		Item{Product: product, Quantity: "1", FinalAmount: g.amount()},
		Item{Product: product, Quantity: "2", UnitPrice: "2.5"})
}
