package oracle

import (
	"slices"
	"strings"
)

// Product is what the catalog says about one product, by JSON field name. Cleared fields are absent.
type Product map[string]any

// Text returns a text field, or "".
func (p Product) Text(field string) string {
	text, _ := p[field].(string)
	return text
}

// Categories returns the paths of its categories.
func (p Product) Categories() []string {
	paths, _ := p["categories"].([]string)
	return paths
}

// In reports whether p is in the category, or in one nested in it.
func (p Product) In(category string) bool {
	return slices.ContainsFunc(p.Categories(), func(path string) bool {
		return path == category || strings.HasPrefix(path, category+" > ")
	})
}

// segmentFields are those of which a segment can have its own value.
var segmentFields = []string{"productName", "price", "currency", "url", "imageUrl", "hidden", "inStock"}

// catalogs returns the whole shop's products, and what each label has set for itself.
func catalogs(events []Event) (shop map[string]Product, byLabel map[string]map[string]Product) {
	updates := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Type != Updated })
	slices.SortStableFunc(updates, func(a, b Event) int { return a.At.Compare(b.At) })
	byLabel = map[string]map[string]Product{"": {}}
	entry := func(label, id string) Product {
		if byLabel[label] == nil {
			byLabel[label] = map[string]Product{}
		}
		if byLabel[label][id] == nil {
			byLabel[label][id] = Product{}
		}
		return byLabel[label][id]
	}
	for _, e := range updates {
		for field, value := range e.Fields {
			product := entry("", e.Product)
			if len(e.Segment) > 0 && slices.Contains(segmentFields, field) {
				product = entry(e.Segment.Labels()[0], e.Product)
			}
			if product[field] = value; value == nil {
				delete(product, field)
			}
		}
	}
	return byLabel[""], byLabel
}

// listed reports whether a product is not blocked, and is on show and in stock in any one place of a filter.
func (s *Shop) listed(filter Filter, id string, variants []string) bool {
	return !s.Blocked[id] && slices.ContainsFunc(filter.places(), func(place []string) bool {
		return !s.says(place, id, "hidden", true) && s.inStock(place, id, variants)
	})
}

// onShow is listed, whatever the stock.
func (s *Shop) onShow(filter Filter, id string) bool {
	return !s.Blocked[id] && slices.ContainsFunc(filter.places(), func(place []string) bool { return !s.says(place, id, "hidden", true) })
}

// inStock needs one of a parent's variants to be in stock too.
func (s *Shop) inStock(place []string, id string, variants []string) bool {
	has := func(id string) bool { return !s.says(place, id, "inStock", false) }
	return has(id) && (len(variants) == 0 || slices.ContainsFunc(variants, has))
}

// says reports whether any label of a place gives a flag that value. If none sets the flag, the whole shop's holds.
func (s *Shop) says(place []string, id, flag string, value bool) bool {
	var said []any
	for _, label := range place {
		if own := s.own(label, id)[flag]; own != nil {
			said = append(said, own)
		}
	}
	if said == nil {
		said = []any{s.Catalog[id][flag]}
	}
	return slices.Contains(said, any(value))
}
