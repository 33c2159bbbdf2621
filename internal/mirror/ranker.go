package mirror

import (
	"iter"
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

// Ranker turns counts into a board. It starts out ranking by score under the
// shop's weights, leaving out what may not be listed; change its fields for another board.
type Ranker struct {
	*Catalog
	Value      func(own, before ranking.Counts) ranking.Value
	IncludeAll bool

	own, before *cells.Tally
}

// Ranker returns a Ranker of the given counts. before may be nil.
func (s *State) Ranker(c *Catalog, own, before *cells.Tally) Ranker {
	return Ranker{Catalog: c, Value: s.Weights.Score, own: own, before: before}
}

// Counts returns the counts that stand to p's name.
func (r *Ranker) Counts(p cells.Product) (own, before ranking.Counts) {
	if r.before == nil {
		return r.counts(r.own, p), before
	}
	return r.counts(r.own, p), r.counts(r.before, p)
}

// Entry returns p's entry. Its value is 0 if p is not on the board at any depth.
func (r *Ranker) Entry(p cells.Product) Entry {
	return Entry{p, r.ids[p], r.value(p)}
}

func (r *Ranker) value(p cells.Product) ranking.Value {
	if int(p) >= len(r.traits) || !r.IncludeAll && !r.traits[p].listable {
		return ranking.Value{}
	}
	own, before := r.Counts(p)
	if own == (ranking.Counts{}) && before == (ranking.Counts{}) {
		return ranking.Value{}
	}
	if value := r.Value(own, before); value.Positive() {
		return value
	}
	return ranking.Value{}
}

// onlyViews returns p's own views, and whether nothing else can add to its value.
func (r *Ranker) onlyViews(p cells.Product) (int64, bool) {
	views, only := r.own.OnlyViews(p)
	viewsBefore, onlyBefore := r.before.OnlyViews(p)
	return views, only && onlyBefore && viewsBefore == 0 && int(p) < len(r.traits) && !r.traits[p].hasVariants
}

// Listed returns the entries of the candidates that are on the board at any depth, in no order.
func (r *Ranker) Listed(candidates iter.Seq[cells.Product]) []Entry {
	// Growing a slice of a million entries would take five times their memory, so numbers are gathered first.
	var listed []cells.Product
	for p := range candidates {
		if views, plain := r.onlyViews(p); (views > 0 || !plain) && r.value(p).Positive() {
			listed = append(listed, p)
		}
	}
	entries := make([]Entry, len(listed))
	for i, p := range listed {
		entries[i] = r.Entry(p)
	}
	return entries
}

// Top returns the best depth of the candidates, in order.
func (r *Ranker) Top(candidates iter.Seq[cells.Product], depth int) []Entry {
	// Gathering twice the depth and then cutting raises a floor that most products fail at once.
	var top []Entry
	floor, full := Entry{Value: ranking.Wide(1)}, false
	cut := func() {
		slices.SortFunc(top, Entry.Compare)
		top = top[:min(depth, len(top))]
	}
	// Most products have a few views and nothing else. Once some number of views has
	// failed, no smaller one needs its value worked out.
	var tooFew int64
	for p := range candidates {
		views, plain := r.onlyViews(p)
		if plain && views <= tooFew {
			continue
		}
		value := r.value(p)
		if value.Compare(floor.Value) < 0 {
			if plain && r.Value(ranking.Counts{Views: views}, ranking.Counts{}).Compare(floor.Value) < 0 {
				tooFew = views
			}
			continue
		}
		entry := Entry{p, r.ids[p], value}
		if full && entry.Compare(floor) > 0 {
			continue
		}
		if top = append(top, entry); len(top) == 2*depth {
			cut()
			floor, full = top[depth-1], true
		}
	}
	cut()
	return top
}
