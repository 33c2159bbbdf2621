package mirror

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/internal/fold"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Shelf is one list in one place on one day.
type Shelf struct {
	List string
	// LaunchedWithin stands for the list's own, so that one list can fill another.
	LaunchedWithin int
	Day            ranking.Day
	Segment        ranking.Filter
	Group          Group
	Apart          bool
}

// recipe is what a shelf is made from.
type recipe struct {
	list               ranking.List
	today              ranking.Formula
	decaying, launches []foldKey
	lending            []foldKey // the whole shop's days, if the shelf borrows them
}

func (r recipe) folds() []foldKey { return slices.Concat(r.decaying, r.launches, r.lending) }

func (s *State) recipe(shelf Shelf) (r recipe) {
	r.list, _ = s.Lists.Named(shelf.List)
	r.list.LaunchedWithin = shelf.LaunchedWithin
	if r.today = s.ListFormula(r.list, ranking.Span{First: shelf.Day, Last: shelf.Day}, shelf.Segment); shelf.Apart {
		r.today = r.today.VariantsApart()
	}
	for _, part := range fold.Decaying(r.today, r.list.HalfLife) {
		r.decaying = append(r.decaying, foldKey{part, shelf.Segment, shelf.Day})
		if r.list.Borrow > 0 && shelf.Segment != "" {
			r.lending = append(r.lending, foldKey{part, "", shelf.Day})
		}
	}
	for _, part := range fold.Launches(r.list, s.Signals) {
		r.launches = append(r.launches, foldKey{part, "", shelf.Day})
	}
	return r
}

// ListStamp returns the version of the last change that can show on a shelf, whichever segment it is shown in.
func (s *State) ListStamp(shelf Shelf) ledger.Version {
	r := s.recipe(shelf)
	return max(s.Changed(r.today), s.closedDaysChanged(r), s.listed, s.listedInSegments, s.DefinitionsVersion)
}

func (s *State) closedDaysChanged(r recipe) (changed ledger.Version) {
	for _, key := range r.folds() {
		changed = max(changed, s.foldChanged(key))
	}
	return changed
}

// HoldsList is Holds for a shelf. It also needs the shelf's settlement, which can take a pass over all its products.
func (s *State) HoldsList(shelf Shelf) bool {
	r := s.recipe(shelf)
	return s.Holds(r.today) && s.isSettled(shelf, r) &&
		!slices.ContainsFunc(r.folds(), func(key foldKey) bool { return !s.foldSource(key).isHeld(s) })
}

// ReadList lends read a Ranker of a shelf, with counts at least as new as s. Its terms are those of the shelf's day.
// With atStart it ranks as the list stood when that day began.
func (s *State) ReadList(ctx context.Context, shelf Shelf, atStart bool, read func(*Ranker, *Decay)) error {
	recipe := s.recipe(shelf)
	var folds []*heldFold
	for _, key := range recipe.folds() {
		h, err := s.foldSource(key).follow(ctx, s)
		if err != nil {
			return err
		}
		folds = append(folds, h)
	}
	if atStart {
		recipe.today.Terms = nil
	}
	return s.Read(ctx, recipe.today, func(r *Ranker) {
		closed := &Ranker{Catalog: r.Catalog, apart: r.apart, rules: s.settlementRules(r.Catalog)}
		var days []*fold.Fold
		for _, h := range folds {
			r.logs, closed.logs, days = append(r.logs, h.changes), append(closed.logs, h.changes), append(days, h.counts)
		}
		d := recipe.decay(r, shelf.Day, days)
		d.apply(r, s.settle(shelf, recipe, d, closed))
		read(r, d)
	})
}

// decay returns a Decay that is not settled yet, from a Ranker of the shelf's day and the recipe's folds.
func (r recipe) decay(today *Ranker, day ranking.Day, folds []*fold.Fold) *Decay {
	d := &Decay{today: today.terms, list: r.list, day: day, decaying: folds[:len(r.decaying)], launches: folds[len(r.decaying):][:len(r.launches)]}
	if len(r.lending) > 0 {
		d.lender = &Decay{today: d.today, list: d.list, day: day, decaying: folds[len(folds)-len(r.lending):], launches: d.launches}
	}
	return d
}
