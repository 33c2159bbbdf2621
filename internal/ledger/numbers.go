package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
)

// numbers remembers the dense number of each product id that this process has booked.
type numbers struct {
	byID    map[string]cells.Product
	asOf    Version  // the last change that this process committed
	learned []string // in the open transaction, which may yet fail
	fresh   cells.Product

	// named are the products that this process has recorded as named by one source.
	named   productSet
	namedBy Source
}

// begin forgets everything unless the ledger still knows asOf: products may have gone with a restore or an undo.
func (n *numbers) begin(remembered bool) {
	if !remembered || n.byID == nil {
		n.byID, n.named = map[string]cells.Product{}, nil
	}
	n.learned, n.fresh = nil, 0
}

func (n *numbers) rollback() {
	for _, id := range n.learned {
		delete(n.byID, id)
	}
	n.learned, n.named = nil, nil
}

func (n *numbers) learn(id string, number cells.Product) {
	n.byID[id] = number
	n.learned = append(n.learned, id)
}

// firstNew returns the number from which the open transaction has added the products.
func (n *numbers) firstNew() cells.Product { return cmp.Or(n.fresh, math.MaxInt32) }

func (n *numbers) isNew(p cells.Product) bool { return p >= n.firstNew() }

// number makes sure that each id that list names is in numbers.byID, and records that the source has named it.
func (c *change) number(ctx context.Context, source Source, list func(need func(id string))) error {
	if c.numbers.named == nil || c.numbers.namedBy != source {
		c.numbers.named, c.numbers.namedBy = productSet{}, source
	}
	missing, named := map[string]struct{}{}, productSet{}
	need := func(id string) {
		if p, known := c.numbers.byID[id]; !known {
			missing[id] = struct{}{}
		} else if c.numbers.named.add(p) {
			named.add(p)
		}
	}
	if list(need); len(missing) > 0 {
		ids := slices.Sorted(maps.Keys(missing))
		if err := c.findOrAddProducts(ctx, slices.Clone(ids)); err != nil {
			return err
		}
		for _, id := range ids {
			need(id)
		}
	}
	named.queue(&c.writes, source)
	return nil
}

func (c *change) findOrAddProducts(ctx context.Context, ids []string) error {
	var (
		id     string
		number cells.Product
	)
	rows, _ := c.tx.Query(ctx, `select id, number from products where id = any($1)`, ids)
	if _, err := pgx.ForEachRow(rows, []any{&id, &number}, func() error {
		c.numbers.learn(id, number)
		return nil
	}); err != nil {
		return fmt.Errorf("look up products: %w", err)
	}
	if ids = slices.DeleteFunc(ids, func(id string) bool { return c.numbers.byID[id] != 0 }); len(ids) == 0 {
		return nil
	}

	var last cells.Product
	if err := c.tx.QueryRow(ctx, `update ledger_head set last_product = last_product + $1 returning last_product - $1`, len(ids)).Scan(&last); err != nil {
		return fmt.Errorf("number products: %w", err)
	}
	c.numbers.fresh = last + 1
	if err := c.copyRows(ctx, "products", []string{"number", "id", "version"}, len(ids), func(i int) []any {
		return []any{int32(last) + 1 + int32(i), ids[i], int64(c.version)}
	}); err != nil {
		return err
	}
	for i, id := range ids {
		// The id is part of its event's text, which must not be kept alive.
		c.numbers.learn(strings.Clone(id), last+1+cells.Product(i))
	}
	return nil
}
