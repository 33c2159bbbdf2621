package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
)

// bookOrders stores an order without an id under one that no event can have, so that it follows rates, parents and undos like any other.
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
	stored, err := c.loadFacts(ctx, orderFacts, ids)
	if err != nil {
		return err
	}
	var (
		orders                = make([]facts.Order, len(ids))
		companions            []cells.Product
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
		rates, indexed := o.Rates(), o.SoldTogether()
		if revise(id, o); c.reindex {
			indexed = nil
		}
		if o.SetRates(rateOf); !slices.Equal(rates, o.Rates()) {
			wasForeign.add(id, rates, c.ledger.Calendar)
			isForeign.add(id, o.Rates(), c.ledger.Calendar)
		}
		products := o.SoldTogether()
		index.add(id, indexed, products)
		companions = append(companions, products...)
	}

	tops, err := c.topsOf(ctx, companions)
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

// SaleInFile is a sale that a file has brought, with its product's id.
type SaleInFile struct {
	facts.Sale
	ProductID string
}

// SalesInFiles returns, for those of some orders that files have brought, what the files say that they sold.
func (l *Ledger) SalesInFiles(ctx context.Context, orderIDs []string) (map[string][]SaleInFile, error) {
	var (
		sales   = map[string][]SaleInFile{}
		numbers []cells.Product
		id      string
		stored  []byte
	)
	rows, _ := l.pool.Query(ctx, `select id, facts from order_facts where id = any($1) and sources is not null`, orderIDs)
	if _, err := pgx.ForEachRow(rows, []any{&id, &stored}, func() error {
		o, err := facts.DecodeOrder(stored)
		for _, sale := range o.SalesInFiles() {
			sales[id], numbers = append(sales[id], SaleInFile{Sale: sale}), append(numbers, sale.Product)
		}
		return err
	}); err != nil {
		return nil, fmt.Errorf("read orders: %w", err)
	}

	var number cells.Product
	productIDs := map[cells.Product]string{}
	rows, _ = l.pool.Query(ctx, `select number, id from products where number = any($1)`, numbers)
	if _, err := pgx.ForEachRow(rows, []any{&number, &id}, func() error { productIDs[number] = id; return nil }); err != nil {
		return nil, fmt.Errorf("read products: %w", err)
	}
	for _, list := range sales {
		for i := range list {
			list[i].ProductID = productIDs[list[i].Product]
		}
	}
	return sales, nil
}
