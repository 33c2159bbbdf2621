package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
)

// bookOrders applies a batch's events to their orders. An order without an id that needs facts gets a made-up id,
// so that it follows rates, parents and undos like any other.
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
		o.Apply(c.shop(), b.source, b.files, orders[id], outcome)
	})
}

// needsFacts reports whether what an order without an id counts for can change later. The others are only counted.
func (c *change) needsFacts(e *event.Event) bool {
	return len(e.Items) > 1 || e.Currency != "" && e.Currency != c.Currency
}

// madeUpOrderID is longer than an event's id may be, so no event can name it.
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
	stored, err := c.loadFacts(ctx, orderFacts, ids)
	if err != nil {
		return err
	}
	var (
		orders                = make([]facts.Order, len(ids))
		soldTogether          []cells.Product
		index                 orderIndexTail
		wasForeign, isForeign foreignOrders
	)
	for i, id := range ids {
		o := &orders[i]
		if *o, err = facts.DecodeOrder(stored[i]); err != nil {
			return orderFacts.damaged(id, err)
		}
		for count := range o.Counts() {
			c.delta.withdraw(count)
		}
		oldRates, indexed := o.Rates(), o.SoldTogether()
		if c.reindex {
			indexed = nil
		}

		revise(id, o)

		o.SetRates(rateOf)
		if !slices.Equal(oldRates, o.Rates()) {
			wasForeign.add(id, oldRates, c.ledger.Calendar)
			isForeign.add(id, o.Rates(), c.ledger.Calendar)
		}
		products := o.SoldTogether()
		index.add(id, indexed, products)
		if c.hasFamilies {
			soldTogether = append(soldTogether, products...)
		}
	}

	tops, err := c.topsOf(ctx, soldTogether)
	if err != nil {
		return err
	}
	var rows factRows
	for i, id := range ids {
		orders[i].SetFamilies(tops)
		for count := range orders[i].Counts() {
			c.delta.add(count)
		}
		rows.add(id, stored[i], orders[i].Encode())
	}
	index.queue(&c.writes)
	isForeign.queue(&c.writes, &wasForeign)
	return c.storeFacts(ctx, orderFacts, &rows)
}
