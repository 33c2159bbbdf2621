package mirror

import (
	"slices"
	"sort"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Leaders are the top of one group, with some to spare, so that they can follow changes. They are never changed once made.
type Leaders struct {
	entries []Entry
	floor   Entry // every product that is left out comes after it; zero if none is
	depth   int
	mark    mark
}

// Entries returns the leaders, in order.
func (l *Leaders) Entries() []Entry {
	return l.entries[:min(l.depth, len(l.entries)):min(l.depth, len(l.entries))]
}

func kept(depth int) int { return depth + depth/4 + 1 }

// Leaders returns the best depth of a group. It goes through all the group's products.
func (r *Ranker) Leaders(g Group, depth int) *Leaders {
	l := &Leaders{entries: slices.Clone(r.Top(g, kept(depth))), depth: depth, mark: r.mark()}
	if len(l.entries) == kept(depth) {
		l.floor = l.entries[len(l.entries)-1]
	}
	return l
}

// Mend returns the leaders of the same query as they now stand, from the changes alone. It returns nil if those do not suffice.
func (r *Ranker) Mend(old *Leaders, g Group) *Leaders {
	changed, known := r.changedSince(old.mark, changesKept)
	if !known {
		return nil
	}
	isChanged := func(e Entry) bool { _, found := slices.BinarySearch(changed, e.Product); return found }
	var entering []Entry
	isMember := r.inGroup(g, r.apart)
	for _, p := range changed {
		if isMember(p) {
			if entry := r.Entry(p); entry.Value.Positive() && (old.floor == Entry{} || entry.Compare(old.floor) <= 0) {
				entering = append(entering, entry)
			}
		}
	}
	l := &Leaders{old.entries, old.floor, old.depth, r.mark()}
	if len(entering) == 0 && !slices.ContainsFunc(old.entries, isChanged) {
		return l
	}
	l.entries = slices.DeleteFunc(slices.Clone(old.entries), isChanged)
	l.entries = append(l.entries, entering...)
	slices.SortFunc(l.entries, Entry.Compare)
	if len(l.entries) > kept(l.depth) {
		l.entries = slices.Clone(l.entries[:kept(l.depth)])
		l.floor = l.entries[len(l.entries)-1]
	}
	if len(l.entries) < l.depth && l.floor != (Entry{}) {
		return nil
	}
	return l
}

// Order is the whole shop's board to its full depth, as it stood at one time. With the changes since, it gives any product's rank.
type Order struct {
	values    []ranking.Value
	products  []cells.Product
	byProduct []uint64 // a product's number and then its index, sorted
	mark      mark
}

// Size is about how many bytes o takes.
func (o *Order) Size() int { return 256 + 28*len(o.products) }

// Order ranks every product.
func (r *Ranker) Order() *Order {
	entries := r.Listed(Group{})
	slices.SortFunc(entries, Entry.Compare)
	o := &Order{make([]ranking.Value, len(entries)), make([]cells.Product, len(entries)), make([]uint64, len(entries)), r.mark()}
	for i, e := range entries {
		o.values[i], o.products[i], o.byProduct[i] = e.Value, e.Product, uint64(e.Product)<<32|uint64(i)
	}
	slices.Sort(o.byProduct)
	return o
}

// Ranks returns each product's present rank, or 0. It reports false if too much has changed since the order was made.
func (r *Ranker) Ranks(o *Order, products []cells.Product) (ranks []int, known bool) {
	changed, known := r.changedSince(o.mark, changesKept/2)
	if !known {
		return nil, false
	}
	var (
		left    []int // the indexes that the changed products had
		entered []Entry
	)
	for _, p := range changed {
		if at, _ := slices.BinarySearch(o.byProduct, uint64(p)<<32); at < len(o.byProduct) && o.byProduct[at]>>32 == uint64(p) {
			left = append(left, int(uint32(o.byProduct[at])))
		}
		if entry := r.Entry(p); entry.Value.Positive() {
			entered = append(entered, entry)
		}
	}
	slices.Sort(left)
	slices.SortFunc(entered, Entry.Compare)

	ranks = make([]int, len(products))
	for i, p := range products {
		if entry := r.Entry(p); entry.Value.Positive() {
			ahead := sort.Search(len(o.products), func(at int) bool { return entry.Compare(Entry{ID: r.ID(o.products[at]), Value: o.values[at]}) <= 0 })
			gone, _ := slices.BinarySearch(left, ahead)
			come, _ := slices.BinarySearchFunc(entered, entry, Entry.Compare)
			ranks[i] = 1 + ahead - gone + come
		}
	}
	return ranks, true
}
