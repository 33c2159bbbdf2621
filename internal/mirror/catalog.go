package mirror

import (
	"cmp"
	"iter"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Catalog is what ranking needs to know of every product. It may be used only inside State.Catalog and State.Read.
type Catalog struct {
	// pages are by product number, as a Tally's are. Numbers that an undo has removed take no memory.
	pages    []*catalogPage
	size     int
	variants map[cells.Product][]cells.Product
	changes  *changeLog
	// regroupings counts the changes of a parent, a launch date, a category or a brand.
	regroupings  int
	middles      middles
	availability map[ranking.Combination]*availabilityTable

	// The rest is kept only by a Searchable mirror.
	searchable bool
	byID       idIndex
	groups     groups
}

type catalogPage struct {
	ids      [cells.PageSize]string
	versions [cells.PageSize]ledger.Version
	traits   [cells.PageSize]traits
	groups   []memberships // nil until a product of the page is in one
}

type traits struct {
	parent cells.Product
	// variantIndex is where a variant stands among its parent's, so that it can leave without a search.
	variantIndex int32
	launched     ranking.Day
	flags        ledger.ListingFlags
	hasVariants  bool // some product's counts go to it
	isParent     bool // it is not the end of its chain
	hasOverrides bool // a segment has its own availability
}

func newCatalog(scope Scope) *Catalog {
	return &Catalog{
		variants: map[cells.Product][]cells.Product{}, changes: newChangeLog(), availability: map[ranking.Combination]*availabilityTable{},
		middles:    middles{map[cells.Product]cells.Product{}, map[cells.Product]map[cells.Product]struct{}{}},
		searchable: scope == Searchable,
		groups:     groups{members: map[Group]*members{}, left: map[*members]map[cells.Product]struct{}{}, recent: map[string]*[]*members{}},
	}
}

// noPage stands for the pages that hold no product. It is never written.
var noPage catalogPage

// at returns where to read p.
func (c *Catalog) at(p cells.Product) (*catalogPage, int) {
	if page := int(p / cells.PageSize); page < len(c.pages) && c.pages[page] != nil {
		return c.pages[page], int(p % cells.PageSize)
	}
	return &noPage, 0
}

// place returns where to write p.
func (c *Catalog) place(p cells.Product) (*catalogPage, int) {
	page := int(p / cells.PageSize)
	if c.pages = append(c.pages, make([]*catalogPage, max(0, page+1-len(c.pages)))...); c.pages[page] == nil {
		c.pages[page] = new(catalogPage)
	}
	return c.at(p)
}

func (c *Catalog) traits(p cells.Product) *traits {
	page, i := c.at(p)
	return &page.traits[i]
}

// set takes in a listing, and reports whether that can change a board of the whole shop, or else one of a segment.
// A name or a price cannot. Nor can a new product: whatever it brings to a board, it brings by its counts.
func (c *Catalog) set(listing *ledger.Listing) (changesBoards, changesSegments bool) {
	p := listing.Number
	page, i := c.place(p)
	isNew, t := page.ids[i] == "", &page.traits[i]
	if isNew {
		if page.ids[i], c.size = listing.ID, c.size+1; c.searchable {
			c.byID.add(listing.ID, p)
		}
	}
	if t.launched != listing.Launched || t.parent != listing.Parent {
		c.regroupings++
	}
	changesBoards = t.flags != listing.Flags || t.launched != listing.Launched || t.parent != listing.Parent || t.isParent != listing.IsParent && t.parent != 0
	page.versions[i], t.flags, t.isParent, t.launched = listing.Version, listing.Flags, listing.IsParent, listing.Launched
	if t.parent != listing.Parent {
		c.leaveParent(p)
		c.joinParent(p, listing.Parent)
	}
	changesSegments = c.middles.set(p, listing.MiddleParent)
	if c.searchable && page.groups == nil && (listing.Brand != "" || listing.Categories != "") {
		page.groups = make([]memberships, cells.PageSize)
	}
	if page.groups != nil && c.groups.regroup(&page.groups[i], listing) {
		changesBoards, c.regroupings = true, c.regroupings+1
	}
	// A new variant can bring its parent into stock in a segment.
	return changesBoards && !isNew, c.setAvailability(p, listing.Availability) || changesSegments || isNew && listing.Parent != 0
}

// leaveParent moves the parent's last variant into p's place.
func (c *Catalog) leaveParent(p cells.Product) {
	t := c.traits(p)
	if t.parent == 0 {
		return
	}
	variants := c.variants[t.parent]
	last := len(variants) - 1
	variants[t.variantIndex], c.traits(variants[last]).variantIndex = variants[last], t.variantIndex
	if c.variants[t.parent] = variants[:last]; last == 0 {
		delete(c.variants, t.parent)
		c.traits(t.parent).hasVariants = false
	}
}

func (c *Catalog) joinParent(p, parent cells.Product) {
	t := c.traits(p)
	if t.parent = parent; parent != 0 {
		t.variantIndex, c.variants[parent] = int32(len(c.variants[parent])), append(c.variants[parent], p)
		page, i := c.place(parent)
		page.traits[i].hasVariants = true
	}
}

// Size returns the number of products.
func (c *Catalog) Size() int { return c.size }

// Last returns a number that no product's is above.
func (c *Catalog) Last() cells.Product { return cells.Product(max(len(c.pages)*cells.PageSize-1, 0)) }

// Find returns the product with an id, or 0.
func (c *Catalog) Find(id string) cells.Product { return c.byID.find(id, c.ID) }

// ID returns p's id. Redis and published boards can be a moment ahead of the catalog; the id of a product that it lacks is empty.
func (c *Catalog) ID(p cells.Product) string {
	page, i := c.at(p)
	return page.ids[i]
}

// Version returns when p last changed, or 0 if the catalog lacks it.
func (c *Catalog) Version(p cells.Product) ledger.Version {
	page, i := c.at(p)
	return page.versions[i]
}

// RankedAs returns the product whose ranks are p's: its top parent, if it has one.
func (c *Catalog) RankedAs(p cells.Product) cells.Product { return cmp.Or(c.traits(p).parent, p) }

// parentsOf returns p's top parent and the parent between them, each of which is 0 if there is none.
func (c *Catalog) parentsOf(p cells.Product) [2]cells.Product {
	return [2]cells.Product{c.traits(p).parent, c.middles.parent[p]}
}

// InFamily reports whether p is a variant or has any.
func (c *Catalog) InFamily(p cells.Product) bool {
	return c.traits(p).parent != 0 || c.traits(p).hasVariants
}

// ChangedAfter yields the products that were added or changed after a version. After 0, that is all of them.
func (c *Catalog) ChangedAfter(v ledger.Version) iter.Seq[cells.Product] {
	return func(yield func(cells.Product) bool) {
		for number, page := range c.pages {
			for i := 0; page != nil && i < cells.PageSize; i++ {
				if page.versions[i] > v && !yield(cells.Product(number*cells.PageSize+i)) {
					return
				}
			}
		}
	}
}

// Counted yields the products whose counts stand to p's name: its variants, and itself unless it is a variant. Ranked apart, each has its own.
func (c *Catalog) Counted(p cells.Product, apart bool) iter.Seq[cells.Product] {
	return func(yield func(cells.Product) bool) {
		t := c.traits(p)
		if (apart || t.parent == 0) && !yield(p) || apart || !t.hasVariants {
			return
		}
		for _, variant := range c.variants[p] {
			if !yield(variant) {
				return
			}
		}
	}
}
