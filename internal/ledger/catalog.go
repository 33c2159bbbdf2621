package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/facts"
)

// bookCatalog applies a batch's catalog updates and fallback names.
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
	if len(ids) == 0 {
		return nil
	}
	stored, err := c.loadFacts(ctx, catalogFacts, ids)
	if err != nil {
		return err
	}
	var (
		rows     factRows
		changed  []string
		families familyChanges
		columns  [len(CatalogRow{})][]string
	)
	for i, id := range ids {
		p, err := facts.DecodeProduct(stored[i])
		if err != nil {
			return catalogFacts.damaged(id, err)
		}
		before := CatalogRowOf(id, p)
		p = revise(id, p)
		after := CatalogRowOf(id, p)
		if after != before {
			changed = append(changed, id)
			for column, text := range after {
				columns[column] = append(columns[column], text)
			}
		}
		if before[parentColumn] != after[parentColumn] {
			families.moved, families.oldParents = append(families.moved, id), append(families.oldParents, before[parentColumn])
		}
		if before[inStockColumn] != after[inStockColumn] {
			families.restocked = append(families.restocked, id)
		}
		if before[brandColumn] != after[brandColumn] || before[categoriesColumn] != after[categoriesColumn] {
			families.recategorized = append(families.recategorized, id)
		}
		rows.add(id, stored[i], p.Encode())
	}
	if err := c.storeFacts(ctx, catalogFacts, &rows); err != nil || len(changed) == 0 {
		return err
	}

	args := []any{c.version, changed}
	for _, column := range columns {
		args = append(args, column)
	}
	c.writes.Queue(updateProducts, args...)
	c.stampCatalog()
	if len(families.moved) == 0 && !c.hasFamilies {
		return nil
	}
	return c.updateFamilies(ctx, families)
}
