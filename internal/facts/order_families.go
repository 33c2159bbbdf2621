package facts

import (
	"cmp"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
)

// member is a product that shares its family with another product of the order.
type member struct{ product, top cells.Product }

// SoldTogether returns, sorted, the products that the order sells, or nil unless there are several.
// Only then do their parents matter to it.
func (o *Order) SoldTogether() []cells.Product {
	if len(o.lines) < 2 && len(o.updates)+len(o.lineUpdates) == 0 {
		return nil
	}
	lines := o.currentLines()
	products := make([]cells.Product, 0, len(lines))
	for _, l := range lines {
		if l.isSale() {
			products = append(products, l.product)
		}
	}
	if len(products) < 2 {
		return nil
	}
	slices.Sort(products)
	return products
}

// SetFamilies makes the order count once for each family, and reports whether that changed its families.
// tops holds the top parent of each product of SoldTogether that has one.
func (o *Order) SetFamilies(tops map[cells.Product]cells.Product) (changed bool) {
	before := o.families
	o.families = nil
	if len(tops) > 0 {
		sizes := map[cells.Product]int{}
		for _, p := range o.SoldTogether() {
			top := cmp.Or(tops[p], p)
			o.families = append(o.families, member{p, top})
			sizes[top]++
		}
		o.families = slices.DeleteFunc(o.families, func(m member) bool { return sizes[m.top] < 2 })
	}
	return !slices.Equal(before, o.families)
}

func (o *Order) familyOf(p cells.Product) (top cells.Product, found bool) {
	if i, found := slices.BinarySearchFunc(o.families, p, func(m member, p cells.Product) int { return cmp.Compare(m.product, p) }); found {
		return o.families[i].top, true
	}
	return 0, false
}
