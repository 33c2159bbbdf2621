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

// In reports whether p is in the category, or in one nested in it.
func (p Product) In(category string) bool {
	paths, _ := p["categories"].([]string)
	return slices.ContainsFunc(paths, func(path string) bool {
		return path == category || strings.HasPrefix(path, category+" > ")
	})
}

func catalog(events []Event) map[string]Product {
	updates := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return e.Type != Updated })
	slices.SortStableFunc(updates, func(a, b Event) int { return a.At.Compare(b.At) })
	products := map[string]Product{}
	for _, e := range updates {
		if products[e.Product] == nil {
			products[e.Product] = Product{}
		}
		for field, value := range e.Fields {
			if products[e.Product][field] = value; value == nil {
				delete(products[e.Product], field)
			}
		}
	}
	return products
}

// Owner returns the product that the counts of id are added to: its parent, or else itself.
func (s *Shop) Owner(id string) string {
	if parent := s.Catalog[id].Text("parentId"); parent != "" {
		return parent
	}
	return id
}

// unlisted returns the products that are hidden, blocked or out of stock.
func (s *Shop) unlisted() map[string]bool {
	variants, soldOut := map[string]int{}, map[string]int{}
	unlisted := map[string]bool{}
	for id, blocked := range s.Blocked {
		unlisted[id] = blocked
	}
	for id, p := range s.Catalog {
		if p["hidden"] == true || p["inStock"] == false {
			unlisted[id] = true
		}
		if parent := s.Owner(id); parent != id {
			variants[parent]++
			if p["inStock"] == false {
				soldOut[parent]++
			}
		}
	}
	for parent, count := range variants {
		if soldOut[parent] == count {
			unlisted[parent] = true
		}
	}
	return unlisted
}
