package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/facts"
)

func (c *change) bookCatalog(ctx context.Context, b *Batch, outcome *facts.Outcome) error {
	ids := slices.AppendSeq(slices.Collect(maps.Keys(b.updates)), maps.Keys(b.names))
	slices.Sort(ids)
	return c.reviseCatalog(ctx, slices.Compact(ids), func(id string, p facts.Product) facts.Product {
		values := facts.ValuesOf(c.shop(), b.source, b.updates[id], outcome)
		if name, named := b.names[id]; named {
			values = append(values, facts.Value{Source: b.source, Key: facts.Key{Field: facts.FallbackName}, Text: name})
		}
		return p.Apply(values, b.files)
	})
}

// reviseCatalog lets revise change each product's facts, and updates the products whose fields that changes.
func (c *change) reviseCatalog(ctx context.Context, ids []string, revise func(id string, p facts.Product) facts.Product) error {
	var (
		changed, parents, moved []string
		columns                 [len(CatalogRow{})][]string
	)
	err := c.reviseFacts(ctx, catalogFacts, ids, func(id string, stored []byte) (facts.Stored, error) {
		p, err := facts.DecodeProduct(stored)
		before := CatalogRowOf(id, p)
		p = revise(id, p)
		after := CatalogRowOf(id, p)
		if after != before {
			changed = append(changed, id)
			for column, text := range after {
				columns[column] = append(columns[column], text)
			}
		}
		// A product that is new has no past, so giving it a parent leaves published boards as they are.
		if before[parentColumn] != after[parentColumn] && !c.numbers.isNew(c.numbers.byID[id]) {
			moved = append(moved, id)
		}
		if before[parentColumn] != after[parentColumn] || before[inStockColumn] != after[inStockColumn] {
			parents = append(parents, before[parentColumn], after[parentColumn])
		}
		return p.Encode(), err
	})
	if err != nil || len(changed) == 0 {
		return err
	}

	args := []any{c.version, changed}
	for _, column := range columns {
		args = append(args, column)
	}
	c.writes.Queue(updateProducts, args...)
	// A parent is stamped even if its stock stays, because gaining or losing a variant changes its counts.
	slices.Sort(parents)
	c.writes.Queue(`
		update products p set version = $1,
		       sold_out = exists (select from products where parent = p.number) and not exists (select from products where parent = p.number and in_stock)
		where id = any($2)`, c.version, slices.Compact(parents))
	c.writes.Queue(`update ledger_head set catalog_version = version`)
	if len(moved) > 0 {
		c.writes.Queue(`update products set parent_version = $1 where id = any($2)`, c.version, moved)
		c.writes.Queue(`update ledger_head set parents_version = version`)
	}
	return nil
}
