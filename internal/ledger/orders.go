package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/facts"
)

func (c *change) bookOrders(ctx context.Context, b *Batch, outcome *facts.Outcome) error {
	return c.reviseOrders(ctx, slices.Collect(maps.Keys(b.orders)), func(id string, o *facts.Order) {
		o.Apply(b.source, b.orders[id], c.numbers.byID, outcome)
	})
}

// reviseOrders withdraws what each order counted for, lets revise change it, and books what it
// counts for now. Whatever did not change cancels out in the delta.
func (c *change) reviseOrders(ctx context.Context, ids []string, revise func(id string, o *facts.Order)) error {
	return c.reviseFacts(ctx, orderFacts, ids, func(id string, stored []byte) (facts.Stored, error) {
		o, err := facts.DecodeOrder(stored)
		if err != nil {
			return facts.Stored{}, err
		}
		for count := range o.Counts() {
			c.delta.withdraw(count)
		}
		revise(id, &o)
		for count := range o.Counts() {
			c.delta.add(count)
		}
		return o.Encode(), nil
	})
}
