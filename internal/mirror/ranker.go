package mirror

import (
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Entry is one product on a board.
type Entry struct {
	Product cells.Product
	ID      string
	Value   ranking.Value
}

// Compare is the order of every board.
func (a Entry) Compare(b Entry) int {
	if byValue := b.Value.Compare(a.Value); byValue != 0 {
		return byValue
	}
	return ranking.CompareIDs(a.ID, b.ID)
}

// Ranker turns the counts of a formula's terms into a board. It is for one goroutine.
type Ranker struct {
	*Catalog
	// Lists says which products may be on the board. It starts out as what the formula's segment shows.
	Lists func(cells.Product) bool

	formula ranking.Formula
	tallies []*cells.Tally
	// rough is what each term's counts are worth at most. Growth is never more than the recent points.
	rough  []ranking.Rough
	counts []ranking.Counts
}

// Everything is a Ranker's Lists for a board that leaves nothing out.
func Everything(cells.Product) bool { return true }

// Ranker returns a Ranker of the counts of each of f's terms. A nil tally is empty.
func (s *State) Ranker(c *Catalog, f ranking.Formula, tallies []*cells.Tally) *Ranker {
	r := &Ranker{
		Catalog: c, Lists: s.Visibility(c, f.Segment).Listable, formula: f, tallies: tallies,
		rough: make([]ranking.Rough, len(tallies)), counts: make([]ranking.Counts, len(tallies)),
	}
	if f.Apart {
		r.Lists = s.Visibility(c, f.Segment).ListableApart
	}
	for i, term := range f.Terms {
		if term.Part != ranking.Baseline {
			r.rough[i] = term.Worth.Rough()
		}
	}
	return r
}

// Counts returns the counts that stand to p's name, for each term.
func (r *Ranker) Counts(p cells.Product) []ranking.Counts { return slices.Clone(r.gather(p)) }

func (r *Ranker) gather(p cells.Product) []ranking.Counts {
	for i, tally := range r.tallies {
		if r.formula.Apart {
			r.counts[i] = tally.Of(p)
		} else {
			r.counts[i] = r.Catalog.counts(tally, p)
		}
	}
	return r.counts
}

// Entry returns p's entry. Its value is 0 if p is not on the board at any depth.
func (r *Ranker) Entry(p cells.Product) Entry {
	entry := Entry{Product: p, ID: r.ID(p)}
	if entry.ID != "" && r.Lists(p) {
		if value := r.formula.Value(r.gather(p)); value.Positive() {
			entry.Value = value
		}
	}
	return entry
}

// candidates visits the products of a group whose value may be least or more. visit may raise that as it goes.
// Exact values take 128 bits, so most products are passed over by an estimate in floating point.
func (r *Ranker) candidates(g Group, least *float64, visit func(cells.Product)) {
	const slack = 1 + 1e-9
	if g != (Group{}) {
		for p := range r.membersOf(g, r.formula.Apart) {
			estimate := 0.0
			for i, tally := range r.tallies {
				estimate += tally.EstimateOf(p, &r.rough[i])
			}
			if estimate*slack >= *least || r.traits(p).hasVariants {
				visit(p)
			}
		}
		return
	}
	for number, page := range r.pages {
		if page == nil {
			continue
		}
		var estimates [cells.PageSize]float64
		first := cells.Product(number * cells.PageSize)
		for i, tally := range r.tallies {
			tally.Estimate(&estimates, first, &r.rough[i])
		}
		for i, estimate := range &estimates {
			if estimate*slack >= *least || page.traits[i].hasVariants {
				visit(first + cells.Product(i))
			}
		}
	}
}

// leastFor returns the least estimate that can round to a value.
func leastFor(v ranking.Value) float64 { return v.Float() - 0.5 }

// Listed returns the entries of a group that are on the board at any depth, in no order.
func (r *Ranker) Listed(g Group) []Entry {
	// Growing a slice of a million entries would take five times their memory, so numbers are gathered first.
	var candidates []cells.Product
	r.candidates(g, new(leastFor(ranking.Wide(1))), func(p cells.Product) { candidates = append(candidates, p) })
	entries := make([]Entry, 0, len(candidates))
	for _, p := range candidates {
		if entry := r.Entry(p); entry.Value.Positive() {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Top returns the best depth of a group, in order.
func (r *Ranker) Top(g Group, depth int) []Entry {
	// Gathering twice the depth and then cutting raises a floor that most products fail at once.
	var top []Entry
	floor, least := Entry{}, leastFor(ranking.Wide(1))
	cut := func() {
		slices.SortFunc(top, Entry.Compare)
		top = top[:min(depth, len(top))]
	}
	r.candidates(g, &least, func(p cells.Product) {
		if entry := r.Entry(p); entry.Value.Positive() && entry.Compare(floor) < 0 {
			if top = append(top, entry); len(top) == 2*depth {
				cut()
				floor, least = top[depth-1], leastFor(top[depth-1].Value)
			}
		}
	})
	cut()
	return top
}
