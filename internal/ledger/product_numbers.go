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

// productNumbers remembers the dense number of each product id that this process has booked.
type productNumbers struct {
	byID       map[string]cells.Product
	asOf       Version       // the last change that this process committed
	learned    []string      // in the open transaction, which may yet fail
	firstAdded cells.Product // by the open transaction, or 0

	// named are the products that this process has recorded as named by one source.
	named   productSet
	namedBy Source
}

// begin forgets everything unless the ledger still knows asOf: products may have gone with a restore or an undo.
func (n *productNumbers) begin(remembered bool) {
	if !remembered || n.byID == nil {
		n.byID, n.named = map[string]cells.Product{}, nil
	}
	n.learned, n.firstAdded = nil, 0
}

func (n *productNumbers) rollback() {
	for _, id := range n.learned {
		delete(n.byID, id)
	}
	n.learned, n.named = nil, nil
}

func (n *productNumbers) learn(id string, number cells.Product) {
	n.byID[id] = number
	n.learned = append(n.learned, id)
}

// firstNew returns the number from which the open transaction has added the products.
func (n *productNumbers) firstNew() cells.Product { return cmp.Or(n.firstAdded, math.MaxInt32) }

func (n *productNumbers) isNew(p cells.Product) bool { return p >= n.firstNew() }

// numberProducts puts some ids into c.numbers.byID, adding the products that are new, and records that the source has named them.
// It returns the numbers of the listed ids, which saves a batch of views a second lookup for each. eachOther may visit an id often.
func (c *change) numberProducts(ctx context.Context, source Source, listed []string, eachOther func(visit func(id string))) ([]cells.Product, error) {
	if c.numbers.named == nil || c.numbers.namedBy != source {
		c.numbers.named, c.numbers.namedBy = productSet{}, source
	}
	missing, newlyNamed := map[string]struct{}{}, productSet{}
	lookUp := func(id string) cells.Product {
		p, known := c.numbers.byID[id]
		if !known {
			missing[id] = struct{}{}
		} else if c.numbers.named.add(p) {
			newlyNamed.add(p)
		}
		return p
	}
	numbers := make([]cells.Product, len(listed))
	for i, id := range listed {
		numbers[i] = lookUp(id)
	}
	if eachOther != nil {
		eachOther(func(id string) { lookUp(id) })
	}

	if len(missing) > 0 {
		if err := c.findOrAddProducts(ctx, slices.Sorted(maps.Keys(missing))); err != nil {
			return nil, err
		}
		for id := range missing {
			lookUp(id)
		}
		for i, id := range listed {
			if numbers[i] == 0 {
				numbers[i] = c.numbers.byID[id]
			}
		}
	}
	newlyNamed.queue(&c.writes, source)
	return numbers, nil
}

// findOrAddProducts learns the numbers of some ids, and gives the next numbers to those that have none. It changes ids.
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
	ids = slices.DeleteFunc(ids, func(id string) bool { return c.numbers.byID[id] != 0 })
	if len(ids) == 0 {
		return nil
	}

	var last cells.Product
	if err := c.tx.QueryRow(ctx, `update ledger_head set last_product = last_product + $1 returning last_product - $1`, len(ids)).Scan(&last); err != nil {
		return fmt.Errorf("number products: %w", err)
	}
	c.numbers.firstAdded = last + 1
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
