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

// SQL expressions for the columns of a product p that follow from its variants.
const (
	// It is no parent if its variants are so far down a chain that their counts go elsewhere.
	isParent = `exists (select from products where parent = p.number and top_parent = coalesce(p.top_parent, p.number))`
	// A parent is sold out when nothing at the end of its chains is in stock. One in the middle of a chain goes by its own variants.
	soldOut = `(exists (select from products where top_parent = p.number) or exists (select from products where parent = p.number and top_parent is not null))
		and not exists (select from products where top_parent = p.number and in_stock and not is_parent)
		and not exists (select from products where parent = p.number and top_parent <> p.number and in_stock)`
	familyBrand      = `case when p.brand is null then (select mode() within group (order by brand collate "C") from products where top_parent = p.number) end`
	familyCategories = `case when p.categories = '{}' then nullif(array(
		select distinct category collate "C" from products v, unnest(v.categories) category where v.top_parent = p.number order by 1 limit 256), '{}') end`
)

// familyChanges are the ids of the products of one change that matter to their families.
type familyChanges struct {
	moved         []string // which the catalog has given another parent
	oldParents    []string // of those
	restocked     []string
	recategorized []string // with another brand or other categories
}

// updateFamilies brings up to date what follows from the parents. The products' own columns must have been written or queued.
func (c *change) updateFamilies(ctx context.Context, changes familyChanges) error {
	var parents []cells.Product // which have gained or lost a variant
	if len(changes.moved) > 0 {
		var err error
		if parents, err = c.updateTops(ctx, changes.moved); err != nil {
			return fmt.Errorf("follow parents: %w", err)
		}
		c.writes.Queue(`update products p set is_parent = `+isParent+` where (number = any($1) or id = any($2)) and is_parent <> `+isParent, parents, changes.oldParents)
	}
	// A parent is stamped even if its columns stay, because gaining or losing a variant changes its counts.
	const inFamilies = ` where number = any($2::integer[] || array(
		select unnest(array[parent, top_parent, case when is_parent or id = any($4) then number end]) from products where id = any($3::text[] || $4::text[])))`
	if len(parents)+len(changes.oldParents)+len(changes.restocked) > 0 {
		c.writes.Queue(`update products p set version = $1, sold_out = `+soldOut+inFamilies, c.version, parents, changes.restocked, changes.oldParents)
	}
	if len(parents)+len(changes.oldParents)+len(changes.recategorized) > 0 {
		c.writes.Queue(`update products p set version = $1, family_brand = `+familyBrand+`, family_categories = `+familyCategories+inFamilies,
			c.version, parents, changes.recategorized, changes.oldParents)
	}
	return nil
}

// updateTops sets the top parent of some products and of those below them. It returns the products that are or were above any of them.
func (c *change) updateTops(ctx context.Context, moved []string) (above []cells.Product, err error) {
	if err := c.flush(ctx); err != nil {
		return nil, err
	}
	var (
		parents, tops  = facts.Parents{}, map[cells.Product]cells.Product{}
		p, parent, top cells.Product
		isBelow        bool
	)
	rows, _ := c.tx.Query(ctx, `
		with recursive
		below (number, steps) as (
			select number, 0 from products where id = any($1)
			union select p.number, steps + 1 from below b join products p on p.parent = b.number where steps < $2),
		above (number, steps) as (
			select number, 0 from products where id = any($1)
			union select p.parent, steps + 1 from above a join products p using (number) where p.parent is not null and steps < $2)
		select number, coalesce(p.parent, 0), coalesce(p.top_parent, 0), is_below
		from (select number, bool_or(is_below) as is_below from (select number, true as is_below from below union all select number, false from above) u group by 1) near
		join products p using (number)`, moved, facts.ParentReach)
	if _, err := pgx.ForEachRow(rows, []any{(*int32)(&p), (*int32)(&parent), (*int32)(&top), &isBelow}, func() error {
		parents[p] = parent
		if isBelow {
			tops[p] = top
		}
		return nil
	}); err != nil {
		return nil, err
	}

	var changed, newTops, known []cells.Product
	affected := map[cells.Product]bool{}
	for p, old := range tops {
		top := parents.Top(p)
		affected[parents[p]], affected[old], affected[top] = true, true, true
		if top == old {
			continue
		}
		changed, newTops = append(changed, p), append(newTops, top)
		// A product that is new has no past, so giving it a parent leaves orders and published boards as they are.
		if !c.numbers.isNew(p) {
			known = append(known, p)
		}
	}
	c.writes.Queue(`
		update products p set version = $1, top_parent = nullif(t.top, 0), parent_version = case when t.number < $4 then $1::bigint end
		from unnest($2::integer[], $3::integer[]) t (number, top) where p.number = t.number`, c.version, changed, newTops, c.numbers.firstNew())
	c.hasFamilies = true
	if len(known) > 0 {
		c.stampParents()
		c.writes.Queue(`insert into family_recounts (product) select unnest($1::integer[])`, known)
	}
	delete(affected, 0)
	return slices.Collect(maps.Keys(affected)), nil
}

// topsOf returns the top parent of those of some products that have one.
func (c *change) topsOf(ctx context.Context, products []cells.Product) (map[cells.Product]cells.Product, error) {
	if len(products) == 0 {
		return nil, nil
	}
	if err := c.flush(ctx); err != nil {
		return nil, err
	}
	slices.Sort(products)
	return readTops(ctx, c.tx, `and number = any($1)`, slices.Compact(products))
}

// Tops returns the top parent of every product that has one.
func (s *Snapshot) Tops(ctx context.Context) (map[cells.Product]cells.Product, error) {
	return readTops(ctx, s, "")
}

func readTops(ctx context.Context, db Querier, condition string, args ...any) (map[cells.Product]cells.Product, error) {
	var p, top cells.Product
	tops := map[cells.Product]cells.Product{}
	rows, _ := db.Query(ctx, `select number, top_parent from products where top_parent is not null `+condition, args...)
	if _, err := pgx.ForEachRow(rows, []any{(*int32)(&p), (*int32)(&top)}, func() error { tops[p] = top; return nil }); err != nil {
		return nil, fmt.Errorf("read top parents: %w", err)
	}
	return tops, nil
}

// RewriteFamilies works out again what follows from the parents, for every product that has any part in a family.
func (l *Ledger) RewriteFamilies(ctx context.Context) error {
	read := func(row pgx.CollectableRow) (id string, weight int, err error) {
		err = row.Scan(&id)
		return id, 1, err
	}
	return inChunks(ctx, l.pool, `
		select id from products
		where (parent, top_parent, family_brand, family_categories) is distinct from (null, null, null, null) or is_parent or sold_out`, nil, read, func(ids []string) error {
		_, err := l.change(ctx, func(c *change) error {
			c.stampCatalog()
			return c.updateFamilies(ctx, familyChanges{moved: ids, oldParents: ids})
		})
		return err
	})
}

// WrongFamilyColumns finds the products with a column that does not follow from their variants: their numbers, and the columns' names.
const WrongFamilyColumns = `
	select number, wrong from (
		select number, concat_ws('; ',
			case when is_parent <> ` + isParent + ` then format('is_parent %s, should be %s', is_parent::text, (not is_parent)::text) end,
			case when sold_out <> (` + soldOut + `) then format('sold_out %s, should be %s', sold_out::text, (not sold_out)::text) end,
			case when (family_brand, family_categories) is distinct from (` + familyBrand + `, ` + familyCategories + `)
			     then 'the brand or the categories are not those of its variants' end) as wrong
		from products p
		where is_parent or sold_out or family_brand is not null or family_categories is not null or number in (select parent from products)) checked
	where wrong <> ''`
