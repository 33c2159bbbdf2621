package oracle

import (
	"cmp"
	"maps"
	"slices"
)

// parent returns the parent that the catalog names, or "" if there is none or id is in a loop.
func (s *Shop) parent(id string) string {
	var passed []string
	for above := s.Catalog[id].Text("parentId"); above != "" && !slices.Contains(passed, above); above = s.Catalog[above].Text("parentId") {
		if passed = append(passed, above); above == id {
			return ""
		}
	}
	return s.Catalog[id].Text("parentId")
}

// Owner returns the product that the counts of id are added to: the top of its chain of parents, at most four steps up.
func (s *Shop) Owner(id string) string {
	for range 4 {
		id = cmp.Or(s.parent(id), id)
	}
	return id
}

// variants returns, for each product, those on whose stock it depends: the ends of the chains that count for it,
// and its own variants if they count for another.
func (s *Shop) variants() map[string][]string {
	inMiddle := map[string]bool{}
	for id := range s.Catalog {
		if parent := s.parent(id); parent != "" && s.Owner(parent) == s.Owner(id) {
			inMiddle[parent] = true
		}
	}
	variants := map[string][]string{}
	for id := range s.Catalog {
		parent, owner := s.parent(id), s.Owner(id)
		if parent != "" && !inMiddle[id] {
			variants[owner] = append(variants[owner], id)
		}
		if parent != "" && parent != owner {
			variants[parent] = append(variants[parent], id)
		}
	}
	return variants
}

// Grouped returns a product's brand and categories. A parent that has none has its variants' commonest brand, and all their categories.
func (s *Shop) Grouped(id string) Product {
	var all []string
	brands := map[string]int{}
	for variant, fields := range s.Catalog {
		if variant != id && s.Owner(variant) == id {
			if all = append(all, fields.Categories()...); fields.Text("brandName") != "" {
				brands[fields.Text("brandName")]++
			}
		}
	}
	commonest := ""
	for _, brand := range slices.Sorted(maps.Keys(brands)) {
		if brands[brand] > brands[commonest] {
			commonest = brand
		}
	}
	if own := s.Catalog[id].Categories(); len(own) > 0 {
		all = own
	}
	return Product{"brandName": cmp.Or(s.Catalog[id].Text("brandName"), commonest), "categories": slices.Compact(slices.Sorted(slices.Values(all)))}
}

// ByParent returns the shop with each product's counts given to its Owner.
// An order counts once for an owner, at its first sale, with the logarithm of them all.
func (s *Shop) ByParent() *Shop {
	merged := s.only(func(fact) bool { return true })
	sales := map[[2]string][]*fact{}
	for i := range merged.facts {
		f := &merged.facts[i]
		if f.product = s.Owner(f.product); f.counts.Orders > 0 {
			key := [2]string{f.order, f.product}
			sales[key] = append(sales[key], f)
		}
	}
	for _, family := range sales {
		if len(family) == 1 {
			continue
		}
		total := whole(0)
		for _, f := range family {
			total, f.counts.Orders, f.counts.Logs = sum(total, f.counts.Revenue), 0, nil
		}
		first := slices.MinFunc(family, func(a, b *fact) int { return a.at.Compare(b.at) })
		first.counts.Orders, first.counts.Logs = 1, logarithm(total)
	}
	return merged
}
