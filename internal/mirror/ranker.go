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

// Ranker turns counts into a board or a list. It is for one goroutine.
type Ranker struct {
	*Catalog
	// Lists says which products may be on the board. It starts out as what the formula's segment shows.
	Lists func(cells.Product) bool

	terms *termScale
	scale scale
	apart bool
	logs  []*changeLog
	rules rules
}

// scale gives products their values. Those are slow to work out, so most products are passed over by an estimate.
type scale interface {
	value(p cells.Product) ranking.Value
	// The estimates are of a product's own counts, without its variants'.
	estimateOf(p cells.Product) float64
	estimatePage(to *[cells.PageSize]float64, first cells.Product)
	// leastFor returns the least estimate of a product that has a value.
	leastFor(v ranking.Value) float64
}

// Everything is a Ranker's Lists for a board that leaves nothing out.
func Everything(cells.Product) bool { return true }

// Ranker returns a Ranker of the counts of each of f's terms. A nil tally is empty.
func (s *State) Ranker(c *Catalog, f ranking.Formula, tallies []*cells.Tally) *Ranker {
	terms := newTermScale(c, f, tallies)
	return &Ranker{
		Catalog: c, Lists: s.Visibility(c, f.Segment).Lists(f.Apart), terms: terms, scale: terms, apart: f.Apart,
		logs: []*changeLog{c.changes}, rules: rules{definitions: s.DefinitionsVersion},
	}
}

// Counts returns the counts that stand to p's name, for each term.
func (r *Ranker) Counts(p cells.Product) []ranking.Counts { return slices.Clone(r.terms.gather(p)) }

// Entry returns p's entry. Its value is 0 if p is not on the board at any depth.
func (r *Ranker) Entry(p cells.Product) Entry {
	entry := Entry{Product: p, ID: r.ID(p)}
	if entry.ID != "" && r.Lists(p) {
		if value := r.scale.value(p); value.Positive() {
			entry.Value = value
		}
	}
	return entry
}

// candidates visits the products of a group whose value may be least or more. visit may raise that as it goes.
func (r *Ranker) candidates(g Group, least *float64, visit func(cells.Product)) {
	const slack = 1 + 1e-9
	if g != (Group{}) {
		for p := range r.membersOf(g, r.apart) {
			if r.scale.estimateOf(p)*slack >= *least || r.traits(p).hasVariants {
				visit(p)
			}
		}
		return
	}
	estimates, hasFamilies := new([cells.PageSize]float64), len(r.variants) > 0
	for number, page := range r.pages {
		if page == nil {
			continue
		}
		clear(estimates[:])
		first := cells.Product(number * cells.PageSize)
		r.scale.estimatePage(estimates, first)
		for i, estimate := range estimates {
			if estimate*slack >= *least || hasFamilies && page.traits[i].hasVariants {
				visit(first + cells.Product(i))
			}
		}
	}
}

// Listed returns the entries of a group that are on the board at any depth, in no order.
func (r *Ranker) Listed(g Group) []Entry {
	// Growing a slice of a million entries would take five times their memory, so numbers are gathered first.
	var candidates []cells.Product
	r.candidates(g, new(r.scale.leastFor(ranking.Wide(1))), func(p cells.Product) { candidates = append(candidates, p) })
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
	floor, least := Entry{}, r.scale.leastFor(ranking.Wide(1))
	cut := func() {
		slices.SortFunc(top, Entry.Compare)
		top = top[:min(depth, len(top))]
	}
	r.candidates(g, &least, func(p cells.Product) {
		if entry := r.Entry(p); entry.Value.Positive() && entry.Compare(floor) < 0 {
			if top = append(top, entry); len(top) == 2*depth {
				cut()
				floor, least = top[depth-1], r.scale.leastFor(top[depth-1].Value)
			}
		}
	})
	cut()
	return top
}
