package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
)

// SaleInFile is a sale that a file has brought, with its product's id.
type SaleInFile struct {
	facts.Sale
	ProductID string
}

// SalesInFiles returns the sales that earlier files brought of some orders. Orders without any are left out.
func (l *Ledger) SalesInFiles(ctx context.Context, orderIDs []string) (map[string][]SaleInFile, error) {
	var (
		sales      = map[string][]SaleInFile{}
		productIDs = map[cells.Product]string{}
		id         string
		stored     []byte
	)
	rows, _ := l.pool.Query(ctx, `select id, facts from order_facts where id = any($1) and sources is not null`, orderIDs)
	if _, err := pgx.ForEachRow(rows, []any{&id, &stored}, func() error {
		o, err := facts.DecodeOrder(stored)
		for _, sale := range o.SalesInFiles() {
			sales[id] = append(sales[id], SaleInFile{Sale: sale})
			productIDs[sale.Product] = ""
		}
		return err
	}); err != nil {
		return nil, fmt.Errorf("read orders: %w", err)
	}

	var number cells.Product
	rows, _ = l.pool.Query(ctx, `select number, id from products where number = any($1)`, slices.Collect(maps.Keys(productIDs)))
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
