package mirror

import (
	"iter"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

// Group is a category, a brand, or the products of a brand in a category. The zero Group is the whole shop.
type Group struct{ Category, Brand string }

// groups holds the products of each category and brand.
type groups struct {
	members map[Group]*members
	// left holds the products that have left a group, until tidy takes them out of its list.
	left map[*members]map[cells.Product]struct{}
	// lastMark is the highest mark of any group.
	lastMark uint64
	// recent holds the groups of some listings' Categories, so that the many products with the same ones share a list.
	recent map[string]*[]*members
}

const recentKept = 16_384

// memberships are the groups that one product is in.
type memberships struct {
	brand      *members
	categories *[]*members // shared, and never changed
}

func (in memberships) all(yield func(*members) bool) {
	if in.brand != nil && !yield(in.brand) || in.categories == nil {
		return
	}
	slices.Values(*in.categories)(yield)
}

type members struct {
	products []cells.Product
	isBrand  bool
	mark     uint64 // a product can be in thousands of groups, so lists of them are compared by marking, not by searching
}

func (g *groups) get(group Group) *members {
	m := g.members[group]
	if m == nil {
		m = &members{isBrand: group.Brand != ""}
		g.members[Group{strings.Clone(group.Category), strings.Clone(group.Brand)}] = m
	}
	return m
}

func (g *groups) newMark() uint64 {
	g.lastMark++
	return g.lastMark
}

func (g *groups) membershipsOf(listing *ledger.Listing) (in memberships) {
	if listing.Brand != "" {
		in.brand = g.get(Group{Brand: listing.Brand})
	}
	if in.categories = g.recent[listing.Categories]; in.categories != nil || listing.Categories == "" {
		return in
	}
	var categories []*members
	taken := g.newMark()
	for category := range WithAncestors(strings.Lines(listing.Categories)) {
		if m := g.get(Group{Category: category}); m.mark != taken {
			m.mark, categories = taken, append(categories, m)
		}
	}
	if len(g.recent) == recentKept {
		clear(g.recent)
	}
	in.categories, g.recent[listing.Categories] = &categories, &categories
	return in
}

// regroup moves a product from the groups in joined to those of its listing, and reports whether they differ.
func (g *groups) regroup(joined *memberships, listing *ledger.Listing) (changed bool) {
	p, before, now := listing.Number, *joined, g.membershipsOf(listing)
	*joined = now
	wasIn, staysIn := g.newMark(), g.newMark()
	for m := range before.all {
		m.mark = wasIn
	}
	for m := range now.all {
		if m.mark == wasIn {
			m.mark = staysIn
			continue
		}
		changed = true
		if _, returning := g.left[m][p]; returning {
			delete(g.left[m], p)
		} else {
			m.products = append(m.products, p)
		}
	}
	for m := range before.all {
		if m.mark == wasIn {
			if g.left[m] == nil {
				g.left[m] = map[cells.Product]struct{}{}
			}
			g.left[m][p], changed = struct{}{}, true
		}
	}
	return changed
}

// tidy takes products out of the groups that they have left, in one pass for each group.
func (g *groups) tidy() {
	for m, left := range g.left {
		m.products = slices.DeleteFunc(m.products, func(p cells.Product) bool {
			_, gone := left[p]
			return gone
		})
	}
	clear(g.left)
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

// Groups yields the categories and brands that have a product which a segment's boards may list.
// A variant counts only if its parent may be listed too, or its groups would give a hidden product away.
func (c *Catalog) Groups(where Visibility) iter.Seq[Group] {
	shown := func(p cells.Product) bool { return where.Listable(p) && where.Listable(c.RankedAs(p)) }
	return func(yield func(Group) bool) {
		for g, m := range c.groups.members {
			if slices.ContainsFunc(m.products, shown) && !yield(g) {
				return
			}
		}
	}
}

// parts returns the members of the group's category and of its brand, the fewer first. It reports whether all are known.
func (c *Catalog) parts(g Group) (parts []*members, known bool) {
	for _, part := range [...]Group{{Category: g.Category}, {Brand: g.Brand}} {
		if m := c.groups.members[part]; m != nil {
			parts = append(parts, m)
		} else if part != (Group{}) {
			return nil, false
		}
	}
	slices.SortFunc(parts, func(a, b *members) int { return len(a.products) - len(b.products) })
	return parts, true
}

// Knows reports whether any product has been in the group's category, and any of its brand.
func (c *Catalog) Knows(g Group) bool {
	_, known := c.parts(g)
	return known
}

func (c *Catalog) groupsOf(p cells.Product) memberships {
	if page, i := c.at(p); page.groups != nil {
		return page.groups[i]
	}
	return memberships{}
}

// hasOwn reports whether p has a brand, if m is one, and else whether it has a category.
func (c *Catalog) hasOwn(p cells.Product, m *members) bool {
	if m.isBrand {
		return c.groupsOf(p).brand != nil
	}
	return c.groupsOf(p).categories != nil
}

// isIn reports whether p is in a category or of a brand. When variants are ranked apart, one that has no category or no brand of its own has its parent's.
func (c *Catalog) isIn(p cells.Product, m *members, apart bool) bool {
	if apart && !c.hasOwn(p, m) {
		p = c.RankedAs(p)
	}
	in := c.groupsOf(p)
	return in.brand == m || in.categories != nil && slices.Contains(*in.categories, m)
}

// inGroup returns a test of whether a product is in a group.
func (c *Catalog) inGroup(g Group, apart bool) func(cells.Product) bool {
	parts, known := c.parts(g)
	return func(p cells.Product) bool {
		return known && !slices.ContainsFunc(parts, func(m *members) bool { return !c.isIn(p, m, apart) })
	}
}

// membersOf yields the products of a group other than the whole shop.
func (c *Catalog) membersOf(g Group, apart bool) iter.Seq[cells.Product] {
	return func(yield func(cells.Product) bool) {
		parts, known := c.parts(g)
		if !known {
			return
		}
		offer := func(p cells.Product) bool { return len(parts) > 1 && !c.isIn(p, parts[1], apart) || yield(p) }
		for _, p := range parts[0].products {
			if !offer(p) {
				return
			}
			for i := 0; apart && i < len(c.variants[p]); i++ {
				if variant := c.variants[p][i]; !c.hasOwn(variant, parts[0]) && !offer(variant) {
					return
				}
			}
		}
	}
}

// productsOf is membersOf for any group. For the whole shop it also yields numbers that no product has.
func (c *Catalog) productsOf(g Group, apart bool) iter.Seq[cells.Product] {
	if g != (Group{}) {
		return c.membersOf(g, apart)
	}
	return func(yield func(cells.Product) bool) {
		for p := range c.Last() {
			if !yield(p + 1) {
				return
			}
		}
	}
}
