package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/facts"
)

func (c *change) bookCatalog(ctx context.Context, b *Batch) error {
	return c.reviseCatalog(ctx, slices.Collect(maps.Keys(b.catalog)), func(id string, p facts.Product) facts.Product { return p.Apply(b.catalog[id], b.files) })
}

// reviseCatalog lets revise change each product's facts, and updates the products whose fields that changes.
func (c *change) reviseCatalog(ctx context.Context, ids []string, revise func(id string, p facts.Product) facts.Product) error {
	var (
		changed, parents, moved []string
		columns                 [facts.FieldCount][]string
	)
	err := c.reviseFacts(ctx, catalogFacts, ids, func(id string, stored []byte) (facts.Stored, error) {
		p, err := facts.DecodeProduct(stored)
		before := p.Fields()
		p = revise(id, p)
		after := p.Fields()
		if after != before {
			changed = append(changed, id)
			for field, text := range after {
				columns[field] = append(columns[field], text)
			}
		}
		if before[facts.Parent] != after[facts.Parent] {
			moved = append(moved, id)
		}
		if before[facts.Parent] != after[facts.Parent] || before[facts.InStock] != after[facts.InStock] {
			parents = append(parents, before[facts.Parent], after[facts.Parent])
		}
		return p.Encode(), err
	})
	if err != nil || len(changed) == 0 {
		return err
	}

	c.writes.Queue(`
		update products p
		set version = $1, name = nullif(f.name, ''), brand = nullif(f.brand, ''), categories = string_to_array(f.categories, E'\n'),
		    price = nullif(f.price, '')::numeric, image_url = nullif(f.image_url, ''), hidden = f.hidden = 'true', in_stock = f.in_stock <> 'false',
		    parent = case when f.parent not in ('', f.id) then (select number from products where id = f.parent) end
		from unnest($2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[], $10::text[])
		     f (id, name, brand, categories, price, image_url, parent, hidden, in_stock)
		where p.id = f.id`,
		c.version, changed, columns[facts.Name], columns[facts.Brand], columns[facts.Categories], columns[facts.Price], columns[facts.ImageURL],
		columns[facts.Parent], columns[facts.Hidden], columns[facts.InStock])
	// A parent is stamped even if its stock stays, because gaining or losing a variant changes its counts.
	slices.Sort(parents)
	c.writes.Queue(`
		update products p set version = $1,
		       sold_out = exists (select from products where parent = p.number) and not exists (select from products where parent = p.number and in_stock)
		where id = any($2)`, c.version, slices.Compact(parents))
	// A product that is new has no past, so giving it a parent leaves published boards as they are.
	regrouped := slices.ContainsFunc(moved, func(id string) bool { return !c.numbers.isNew(c.numbers.byID[id]) })
	c.writes.Queue(`update ledger_head set catalog_version = version, families_version = case when $1 then version else families_version end`, regrouped)
	return nil
}
