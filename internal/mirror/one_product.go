package mirror

import "github.com/shelfrank/shelfrank/internal/cells"

// InGroup reports whether the group's board is one that p can be on.
func (r *Ranker) InGroup(g Group, p cells.Product) bool { return r.inGroup(g, r.apart)(p) }

// RankOf returns the rank of an entry on a group's board, at any depth, and the entry just above it, if there is one.
// It goes through all the group's products.
func (r *Ranker) RankOf(g Group, e Entry) (rank int, above Entry) {
	rank = 1
	r.candidates(g, new(r.scale.leastFor(e.Value)), func(p cells.Product) {
		if other := r.Entry(p); other.Compare(e) < 0 {
			if rank++; above.Product == 0 || above.Compare(other) < 0 {
				above = other
			}
		}
	})
	return rank, above
}

// Conditions reports whether p meets the list's condition on orders, and its condition on launches.
func (d *Decay) Conditions(p cells.Product) (ordered, launched bool) {
	return d.hasOrdersEnough(p), d.isLaunched(p)
}
