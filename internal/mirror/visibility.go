package mirror

import (
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// availabilityTable holds what one segment says of each product, in pages by number.
type availabilityTable []*[cells.PageSize]ledger.Availability

func (t availabilityTable) of(p cells.Product) ledger.Availability {
	if page := int(p / cells.PageSize); page < len(t) && t[page] != nil {
		return t[page][p%cells.PageSize]
	}
	return 0
}

func (t *availabilityTable) set(p cells.Product, a ledger.Availability) {
	page := int(p / cells.PageSize)
	if *t = append(*t, make(availabilityTable, max(0, page+1-len(*t)))...); (*t)[page] == nil {
		(*t)[page] = new([cells.PageSize]ledger.Availability)
	}
	(*t)[page][p%cells.PageSize] = a
}

// setAvailability reports whether that changed anything.
func (c *Catalog) setAvailability(p cells.Product, given []ledger.SegmentAvailability) (changed bool) {
	if len(given) == 0 && !c.traits(p).hasOverrides {
		return false
	}
	c.traits(p).hasOverrides = len(given) > 0
	wanted := make(map[ranking.Combination]ledger.Availability, len(given))
	for _, element := range given {
		combination, a := element.Split()
		if wanted[combination] = a; c.availability[combination] == nil {
			c.availability[combination] = new(availabilityTable)
		}
	}
	for combination, table := range c.availability {
		if table.of(p) != wanted[combination] {
			table.set(p, wanted[combination])
			changed = true
		}
	}
	return changed
}

// Visibility says which products the boards of a filter may list. It is valid for as long as its Catalog is lent.
type Visibility struct {
	catalog *Catalog
	// places are the filter's segments, with one value for each name, as far as they differ in what they say.
	// A product may be listed if it may in any of them. Without any, the whole shop's flags hold.
	places []place
}

// place holds the tables of a segment's labels. If they disagree, hidden and out of stock win.
type place []*availabilityTable

// Visibility returns that of a filter.
func (s *State) Visibility(c *Catalog, f ranking.Filter) Visibility {
	places := []place{nil}
	for _, labels := range f.ByName() {
		var tables []*availabilityTable
		for _, l := range labels {
			if table := c.availability[s.Segments.Number(ranking.NewSegment(l))]; !slices.Contains(tables, table) {
				tables = append(tables, table)
			}
		}
		var crossed []place
		for _, known := range places {
			for _, table := range tables {
				if table == nil {
					crossed = append(crossed, known)
				} else {
					crossed = append(crossed, append(slices.Clip(known), table))
				}
			}
		}
		places = crossed
	}
	if len(places) == 1 && places[0] == nil {
		places = nil
	}
	return Visibility{c, places}
}

// Listable reports whether boards may list p.
func (v Visibility) Listable(p cells.Product) bool {
	flags := v.catalog.traits(p).flags
	if v.places == nil || flags&ledger.IsBlocked != 0 {
		return flags == 0 && v.catalog.ID(p) != ""
	}
	return slices.ContainsFunc(v.places, func(where place) bool { return !v.hiddenAt(where, p) && v.inStockAt(where, p) })
}

// Blocked reports whether p, or its parent, is kept off every board.
func (v Visibility) Blocked(p cells.Product) bool {
	return (v.catalog.traits(p).flags|v.catalog.traits(v.catalog.RankedAs(p)).flags)&ledger.IsBlocked != 0
}

// Lists returns Listable, or its like for a board that ranks variants apart: there a variant is hidden or blocked with its parent.
func (v Visibility) Lists(apart bool) func(cells.Product) bool {
	if !apart {
		return v.Listable
	}
	return func(p cells.Product) bool { return v.Listable(p) && !v.Hidden(v.catalog.RankedAs(p)) && !v.Blocked(p) }
}

// Hidden reports whether p is hidden in all of the filter's segments.
func (v Visibility) Hidden(p cells.Product) bool {
	if v.places == nil {
		return v.catalog.traits(p).flags&ledger.IsHidden != 0
	}
	return !slices.ContainsFunc(v.places, func(where place) bool { return !v.hiddenAt(where, p) })
}

// InStock reports whether p is in stock in any of the filter's segments. One with variants also needs one of those.
func (v Visibility) InStock(p cells.Product) bool {
	if v.places == nil {
		return v.catalog.traits(p).flags&(ledger.IsOutOfStock|ledger.HasNoVariantInStock) == 0
	}
	return slices.ContainsFunc(v.places, func(where place) bool { return v.inStockAt(where, p) })
}

func (v Visibility) hiddenAt(where place, p cells.Product) bool {
	return v.isSet(where, p, ledger.Hidden, ledger.Shown, ledger.IsHidden)
}

// inStockAt is the ledger's rule for a parent that is sold out, with the stock of one place.
func (v Visibility) inStockAt(where place, p cells.Product) bool {
	c := v.catalog
	own := func(p cells.Product) bool {
		return !v.isSet(where, p, ledger.OutOfStock, ledger.InStock, ledger.IsOutOfStock)
	}
	if !own(p) {
		return false
	}
	for variant := range c.middles.variants[p] {
		if own(variant) {
			return true
		}
	}
	if !c.traits(p).hasVariants {
		return len(c.middles.variants[p]) == 0
	}
	return slices.ContainsFunc(c.variants[p], func(variant cells.Product) bool { return !c.traits(variant).isParent && own(variant) })
}

// isSet reports whether a place says yes of p, or else does not say no while the whole shop has the flag.
func (v Visibility) isSet(where place, p cells.Product, yes, no ledger.Availability, shop ledger.ListingFlags) bool {
	var given ledger.Availability
	for _, table := range where {
		given |= table.of(p)
	}
	return given&yes != 0 || given&no == 0 && v.catalog.traits(p).flags&shop != 0
}
