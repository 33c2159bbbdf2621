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
	// variantIndex is where a variant stands among its parent's, so that it can leave without a search.
	variantIndex []int32

	// The rest is kept only by a Searchable mirror.
	byID    map[string]cells.Product
	groups  map[Group]*members
	groupOf [][]*members
	// left holds the products that have left a group, until tidy takes them out of its list.
	left map[*members]map[cells.Product]struct{}
	// lastMark is the highest mark of any group.
	lastMark uint64
}

type traits struct {
	parent                cells.Product
	listable, hasVariants bool
}

// Group is a category or a brand. The zero Group is the whole shop.
type Group struct{ Category, Brand string }

type members struct {
	products []cells.Product
	mark     uint64 // see regroup
}

func newCatalog(scope Scope) *Catalog {
	c := &Catalog{variants: map[cells.Product][]cells.Product{}}
	if scope == Searchable {
		c.byID, c.groups, c.left = map[string]cells.Product{}, map[Group]*members{}, map[*members]map[cells.Product]struct{}{}
	}
	return c
}

func (c *Catalog) set(listing *ledger.Listing) {
	p := listing.Number
	for len(c.ids) <= int(max(p, listing.Parent)) {
		c.ids, c.versions, c.traits = append(c.ids, ""), append(c.versions, 0), append(c.traits, traits{})
		c.variantIndex = append(c.variantIndex, 0)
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

	if c.traits[p].parent != listing.Parent {
		c.leaveParent(p)
		c.joinParent(p, listing.Parent)
	}
	if c.byID != nil {
		c.regroup(p, listing)
	}
}

// leaveParent moves the parent's last variant into p's place.
func (c *Catalog) leaveParent(p cells.Product) {
	parent := c.traits[p].parent
	if parent == 0 {
		return
	}
	variants, i := c.variants[parent], c.variantIndex[p]
	last := len(variants) - 1
	variants[i], c.variantIndex[variants[last]] = variants[last], i
	if c.variants[parent] = variants[:last]; last == 0 {
		delete(c.variants, parent)
		c.traits[parent].hasVariants = false
	}
}

func (c *Catalog) joinParent(p, parent cells.Product) {
	if c.traits[p].parent = parent; parent != 0 {
		c.variantIndex[p] = int32(len(c.variants[parent]))
		c.variants[parent] = append(c.variants[parent], p)
		c.traits[parent].hasVariants = true
	}
}

// regroup puts p in the groups of its listing. A product can be in thousands, so
// the old ones and the new ones are told apart by marking them, not by searching.
func (c *Catalog) regroup(p cells.Product, listing *ledger.Listing) {
	wasIn, isIn := c.lastMark+1, c.lastMark+2
	c.lastMark = isIn
	for _, m := range c.groupOf[p] {
		m.mark = wasIn
	}
	joined := make([]*members, 0, 16)
	join := func(g Group) {
		m := c.groups[g]
		if m == nil {
			m = new(members)
			c.groups[Group{strings.Clone(g.Category), strings.Clone(g.Brand)}] = m
		}
		if m.mark == isIn {
			return
		}
		if _, returning := c.left[m][p]; returning {
			delete(c.left[m], p)
		} else if m.mark != wasIn {
			m.products = append(m.products, p)
		}
		m.mark, joined = isIn, append(joined, m)
	}
	if listing.Brand != "" {
		join(Group{Brand: listing.Brand})
	}
	for category := range WithAncestors(strings.Lines(listing.Categories)) {
		join(Group{Category: category})
	}
	for _, m := range c.groupOf[p] {
		if m.mark == wasIn {
			if c.left[m] == nil {
				c.left[m] = map[cells.Product]struct{}{}
			}
			c.left[m][p] = struct{}{}
		}
	}
	c.groupOf[p] = append(c.groupOf[p][:0], joined...)
}

// tidy takes products out of the groups that they have left, in one pass for each group.
func (c *Catalog) tidy() {
	for m, left := range c.left {
		m.products = slices.DeleteFunc(m.products, func(p cells.Product) bool {
			_, gone := left[p]
			return gone
		})
	}
	clear(c.left)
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
