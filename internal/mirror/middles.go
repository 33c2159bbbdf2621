package mirror

import "github.com/shelfrank/shelfrank/internal/cells"

// middles holds the parents in the middle of a chain, such as a colour between a size and a style.
// No counts go to them, but whether they are in stock depends on their own variants.
type middles struct {
	parent   map[cells.Product]cells.Product
	variants map[cells.Product]map[cells.Product]struct{}
}

// set gives p a parent, or none with 0, and reports whether it had another.
func (m middles) set(p, parent cells.Product) (changed bool) {
	old := m.parent[p]
	if old == parent {
		return false
	}
	delete(m.parent, p)
	if delete(m.variants[old], p); len(m.variants[old]) == 0 {
		delete(m.variants, old)
	}
	if parent != 0 {
		if m.variants[parent] == nil {
			m.variants[parent] = map[cells.Product]struct{}{}
		}
		m.parent[p], m.variants[parent][p] = parent, struct{}{}
	}
	return true
}
