package ledger

import (
	"context"
	"fmt"
	"maps"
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
}

// begin forgets everything unless the ledger still knows asOf: after a restore, numbers are given out again.
func (n *numbers) begin(remembered bool) {
	if !remembered || n.byID == nil {
		n.byID = map[string]cells.Product{}
	}
	n.learned, n.fresh = nil, 0
}

func (n *numbers) rollback() {
	for _, id := range n.learned {
		delete(n.byID, id)
	}
	n.learned = nil
}

func (n *numbers) learn(id string, number cells.Product) {
	n.byID[id] = number
	n.learned = append(n.learned, id)
}

// isNew reports whether the open transaction added the product.
func (n *numbers) isNew(p cells.Product) bool { return n.fresh != 0 && p >= n.fresh }

// number makes sure that each id that list names is in numbers.byID, and adds the products that are new.
func (c *change) number(ctx context.Context, list func(need func(id string))) error {
	missing := map[string]struct{}{}
	list(func(id string) {
		if _, known := c.numbers.byID[id]; !known {
			missing[id] = struct{}{}
		}
	})
	if len(missing) == 0 {
		return nil
	}

	ids := slices.Sorted(maps.Keys(missing))
	var (
		id     string
		number cells.Product
	)
	rows, _ := c.tx.Query(ctx, `select id, number from products where id = any($1)`, ids)
	if _, err := pgx.ForEachRow(rows, []any{&id, &number}, func() error {
		c.numbers.learn(id, number)
		delete(missing, id)
		return nil
	}); err != nil {
		return fmt.Errorf("look up products: %w", err)
	}
	if len(missing) == 0 {
		return nil
	}

	ids = slices.DeleteFunc(ids, func(id string) bool { _, absent := missing[id]; return !absent })
	var last cells.Product
	if err := c.tx.QueryRow(ctx, `select coalesce(max(number), 0) from products`).Scan(&last); err != nil {
		return fmt.Errorf("number products: %w", err)
	}
	c.numbers.fresh = last + 1
	_, err := c.tx.CopyFrom(ctx, pgx.Identifier{"products"}, []string{"number", "id", "version"},
		pgx.CopyFromSlice(len(ids), func(i int) ([]any, error) {
			return []any{int32(last) + 1 + int32(i), ids[i], int64(c.version)}, nil
		}))
	if err != nil {
		return fmt.Errorf("add products: %w", err)
	}
	for i, id := range ids {
		// The id is part of its event's text, which must not be kept alive.
		c.numbers.learn(strings.Clone(id), last+1+cells.Product(i))
	}
	return nil
}
