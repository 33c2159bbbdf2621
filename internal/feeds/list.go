package feeds

import (
	"context"
	"iter"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// listReader is a feed's list at one moment.
type listReader struct {
	*mirror.Ranker
	state    *mirror.State
	shelf    mirror.Shelf
	halfLife ranking.HalfLife
}

// readList calls read with the feed's list. The list is not filled, since a product that only fills it has no points.
// The mirror is locked meanwhile, so read must not wait for anything.
func (s Syncer) readList(ctx context.Context, f Feed, read func(listReader)) error {
	defer ops.Progress(ctx)
	state, err := s.Mirror.Sync(ctx)
	if err != nil {
		return err
	}
	list, found := state.Lists.Named(f.List)
	if !found {
		return ledger.NoSuchList{Name: f.List}
	}
	segment, err := ranking.ParseFilter(f.Segments...)
	if err != nil {
		return err
	}
	shop := s.Mirror.Ledger
	shelf := mirror.Shelf{List: list.Name, LaunchedWithin: list.LaunchedWithin, Day: shop.Calendar.Day(shop.Now()), Segment: segment, Apart: f.Apart}
	return state.ReadList(ctx, shelf, false, func(r *mirror.Ranker, decay *mirror.Decay) { read(listReader{r, state, shelf, decay.HalfLife}) })
}

// points yields the id and the points of each product in the catalog that include accepts. One that is not on the list has 0.
// A variant that may be shown has its parent's, unless variants are ranked apart.
func (r listReader) points(include func(id string) bool) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		visibility := r.state.Visibility(r.Catalog, r.shelf.Segment)
		for ranked := cells.Product(1); ranked <= r.Last(); ranked++ {
			// A parent's points are a sum over its variants, so they are worked out once for all of them.
			points, known := 0.0, false
			for p := range r.Counted(ranked, r.shelf.Apart) {
				id := r.ID(p)
				if id == "" || !include(id) {
					continue
				}
				if !known {
					points, known = mirror.Points(r.Entry(ranked).Value, r.halfLife, r.shelf.Day), true
				}
				own := points
				if p != ranked && !visibility.Listable(p) {
					own = 0
				}
				if !yield(id, own) {
					return
				}
			}
		}
	}
}
