package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
)

// bookOrders stores an order without an id under one that no event can have, so that it follows rates and undos like any other.
func (c *change) bookOrders(ctx context.Context, b *Batch, outcome *facts.Outcome) error {
	orders := b.orders
	if len(b.ordersWithoutID) > 0 {
		orders = maps.Clone(orders)
		for i, e := range b.ordersWithoutID {
			if c.needsFacts(e) {
				orders[madeUpOrderID(c.version, i)] = b.ordersWithoutID[i : i+1]
			}
		}
	}
	return c.reviseOrders(ctx, slices.Collect(maps.Keys(orders)), func(id string, o *facts.Order) {
		o.Apply(c.shop(), b.source, orders[id], outcome)
	})
}

// needsFacts reports whether what an order without an id counts for can change later. The others are only counted.
func (c *change) needsFacts(e *event.Event) bool { return e.Currency != "" && e.Currency != c.Currency }

// madeUpOrderID is longer than an event's id may be.
func madeUpOrderID(version Version, index int) string {
	return fmt.Sprintf("%-*s", event.MaxIDBytes+1, fmt.Sprintf("without an id %d.%d", version, index))
}

// reviseOrders withdraws what each order counted for, lets revise change it, and books what it
// counts for now. Whatever did not change cancels out in the delta.
func (c *change) reviseOrders(ctx context.Context, ids []string, revise func(id string, o *facts.Order)) error {
	if len(ids) == 0 {
		return nil
	}
	rateOf, err := c.ledger.ratesOf(ctx, c.tx, c.Definitions)
	if err != nil {
		return err
	}
	var wasForeign, isForeign foreignOrders
	err = c.reviseFacts(ctx, orderFacts, ids, func(id string, stored []byte) (facts.Stored, error) {
		o, err := facts.DecodeOrder(stored)
		if err != nil {
			return facts.Stored{}, err
		}
		for count := range o.Counts() {
			c.delta.withdraw(count)
		}
		ratesBefore := o.Rates()
		revise(id, &o)
		o.SetRates(rateOf)
		for count := range o.Counts() {
			c.delta.add(count)
		}
		if !slices.Equal(ratesBefore, o.Rates()) {
			wasForeign.add(id, ratesBefore, c.ledger.Calendar)
			isForeign.add(id, o.Rates(), c.ledger.Calendar)
		}
		return o.Encode(), nil
	})
	isForeign.queue(&c.writes, &wasForeign)
	return err
}
