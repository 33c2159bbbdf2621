package mirror

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Catalog is what ranking needs to know of every product, in arrays by number.
// It may be used only inside State.Catalog and State.Read.
type Catalog struct {
	ids      []string
	versions []ledger.Version
	traits   []traits
	variants map[cells.Product][]cells.Product

	// The rest is kept only by a Searchable mirror.
	byID    map[string]cells.Product
	groups  map[Group]*members
	groupOf [][]*members
	untidy  map[*members]struct{}
}

type traits struct {
	parent                cells.Product
	listable, hasVariants bool
}

// Group is a category or a brand. The zero Group is the whole shop.
type Group struct{ Category, Brand string }

type members struct{ products []cells.Product }

func newCatalog(scope Scope) *Catalog {
	c := &Catalog{variants: map[cells.Product][]cells.Product{}}
	if scope == Searchable {
		c.byID, c.groups, c.untidy = map[string]cells.Product{}, map[Group]*members{}, map[*members]struct{}{}
	}
	return c
}

func (c *Catalog) set(listing *ledger.Listing) {
	p := listing.Number
	for len(c.ids) <= int(max(p, listing.Parent)) {
		c.ids, c.versions, c.traits = append(c.ids, ""), append(c.versions, 0), append(c.traits, traits{})
		if c.byID != nil {
			c.groupOf = append(c.groupOf, nil)
		}
	}
	if c.ids[p] == "" {
		c.ids[p] = listing.ID
		if c.byID != nil {
			c.byID[listing.ID] = p
		}
	}
	c.versions[p], c.traits[p].listable = listing.Version, listing.Listable

	if old := c.traits[p].parent; old != listing.Parent {
		if old != 0 {
			c.variants[old] = slices.DeleteFunc(c.variants[old], func(v cells.Product) bool { return v == p })
			c.traits[old].hasVariants = len(c.variants[old]) > 0
		}
		if c.traits[p].parent = listing.Parent; listing.Parent != 0 {
			c.variants[listing.Parent] = append(c.variants[listing.Parent], p)
			c.traits[listing.Parent].hasVariants = true
		}
	}
	if c.byID != nil {
		c.regroup(p, listing)
	}
}

func (c *Catalog) regroup(p cells.Product, listing *ledger.Listing) {
	joined := make([]*members, 0, 16)
	join := func(g Group) {
		m := c.groups[g]
		if m == nil {
			m = new(members)
			c.groups[Group{strings.Clone(g.Category), strings.Clone(g.Brand)}] = m
		}
		if slices.Contains(joined, m) {
			return
		}
		if joined = append(joined, m); !slices.Contains(c.groupOf[p], m) {
			m.products = append(m.products, p)
		}
	}
	if listing.Brand != "" {
		join(Group{Brand: listing.Brand})
	}
	for category := range WithAncestors(strings.Lines(listing.Categories)) {
		join(Group{Category: category})
	}
	for _, m := range c.groupOf[p] {
		if !slices.Contains(joined, m) {
			c.untidy[m] = struct{}{}
		}
	}
	c.groupOf[p] = append(c.groupOf[p][:0], joined...)
}

// tidy takes products out of the groups that they have left, in one pass for each group.
func (c *Catalog) tidy() {
	for m := range c.untidy {
		m.products = slices.DeleteFunc(m.products, func(p cells.Product) bool { return !slices.Contains(c.groupOf[p], m) })
	}
	clear(c.untidy)
}

// WithAncestors yields each category after those that it is nested in. One may come more than once.
func WithAncestors(categories iter.Seq[string]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path := range categories {
			path = strings.TrimSuffix(path, "\n")
			for end := range len(path) + 1 {
				if (end == len(path) || strings.HasPrefix(path[end:], event.CategorySeparator)) && !yield(path[:end]) {
					return
				}
			}
		}
	}
}

// Size returns the number of products.
func (c *Catalog) Size() int { return max(len(c.ids)-1, 0) }

// Find returns the product with an id, or 0.
func (c *Catalog) Find(id string) cells.Product { return c.byID[id] }

// Version returns when p last changed, or 0 if the catalog lacks it.
func (c *Catalog) Version(p cells.Product) ledger.Version {
	if int(p) >= len(c.versions) {
		return 0
	}
	return c.versions[p]
}

// RankedAs returns the product whose ranks are p's: its parent, if it has one.
func (c *Catalog) RankedAs(p cells.Product) cells.Product { return cmp.Or(c.traits[p].parent, p) }

// InFamily reports whether p is a variant or has any.
func (c *Catalog) InFamily(p cells.Product) bool {
	return c.traits[p].parent != 0 || c.traits[p].hasVariants
}

// Groups yields the categories and brands that have a product which may be listed. A variant
// counts only if its parent may be too, or its groups would give a hidden product away.
func (c *Catalog) Groups() iter.Seq[Group] {
	shown := func(p cells.Product) bool { return c.traits[p].listable && c.traits[c.RankedAs(p)].listable }
	return func(yield func(Group) bool) {
		for g, m := range c.groups {
			if slices.ContainsFunc(m.products, shown) && !yield(g) {
				return
			}
		}
	}
}

// Knows reports whether any product has been in the group.
func (c *Catalog) Knows(g Group) bool { return g == Group{} || c.groups[g] != nil }

// Members yields the products of a group.
func (c *Catalog) Members(g Group) iter.Seq[cells.Product] {
	return func(yield func(cells.Product) bool) {
		if m := c.groups[g]; m != nil {
			slices.Values(m.products)(yield)
		}
		for p := 1; g == (Group{}) && p < len(c.ids); p++ {
			if !yield(cells.Product(p)) {
				return
			}
		}
	}
}

// ChangedAfter yields the products that were added or changed after a version.
func (c *Catalog) ChangedAfter(v ledger.Version) iter.Seq[cells.Product] {
	return func(yield func(cells.Product) bool) {
		for p, changed := range c.versions {
			if changed > v && !yield(cells.Product(p)) {
				return
			}
		}
	}
}

// counts returns what stands to p's name: its variants' counts, and its own unless it is a variant itself.
func (c *Catalog) counts(t *cells.Tally, p cells.Product) (sum ranking.Counts) {
	if c.traits[p].parent == 0 {
		sum = t.Of(p)
	}
	if c.traits[p].hasVariants {
		for _, variant := range c.variants[p] {
			sum = sum.Add(t.Of(variant))
		}
	}
	return sum
}

// Listing returns p's id and whether boards may list it. Redis and published boards
// can be a moment ahead of the catalog; the id of a product that it lacks is empty.
func (c *Catalog) Listing(p cells.Product) (id string, listable bool) {
	if int(p) >= len(c.ids) {
		return "", false
	}
	return c.ids[p], c.traits[p].listable
}
