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
}

func (s *State) recipe(shelf Shelf) (r recipe) {
	r.list, _ = s.Lists.Named(shelf.List)
	r.list.LaunchedWithin = shelf.LaunchedWithin
	if r.today = s.ListFormula(r.list, ranking.Span{First: shelf.Day, Last: shelf.Day}, shelf.Segment); shelf.Apart {
		r.today = r.today.VariantsApart()
	}
	for _, part := range fold.Decaying(r.today, r.list.HalfLife) {
		r.decaying = append(r.decaying, foldKey{part, shelf.Segment, shelf.Day})
	}
	for _, part := range fold.Launches(r.list, s.Signals) {
		r.launches = append(r.launches, foldKey{part, "", shelf.Day})
	}
	return r
}

// ListStamp returns the version of the last change that can show on a shelf, whichever segment it is shown in.
func (s *State) ListStamp(shelf Shelf) ledger.Version {
	r := s.recipe(shelf)
	stamp := max(s.Changed(r.today), s.listed, s.listedInSegments, s.DefinitionsVersion)
	for _, key := range slices.Concat(r.decaying, r.launches) {
		stamp = max(stamp, s.foldChanged(key))
	}
	return stamp
}

// HoldsList is Holds for a shelf.
func (s *State) HoldsList(shelf Shelf) bool {
	r := s.recipe(shelf)
	return s.Holds(r.today) && !slices.ContainsFunc(slices.Concat(r.decaying, r.launches), func(key foldKey) bool {
		_, held := s.folds.Peek(key, s.selection(key.segment))
		return !held && s.foldChanged(key) > 0
	})
}

// ReadList lends read a Ranker of a shelf, with counts at least as new as s. Its terms are those of the shelf's day.
// With atStart it ranks as the list stood when that day began.
func (s *State) ReadList(ctx context.Context, shelf Shelf, atStart bool, read func(*Ranker, *Decay)) error {
	recipe := s.recipe(shelf)
	var folds []*heldFold
	for _, key := range slices.Concat(recipe.decaying, recipe.launches) {
		held, err := s.fold(ctx, key)
		if err != nil {
			return err
		}
		folds = append(folds, held)
	}
	if atStart {
		recipe.today.Terms = nil
	}
	return s.Read(ctx, recipe.today, func(r *Ranker) {
		d := &Decay{today: r.terms, list: recipe.list, day: shelf.Day}
		closed := &Ranker{Catalog: r.Catalog, apart: r.apart, rules: rules{definitions: s.DefinitionsVersion, regroupings: r.regroupings}}
		for i, held := range folds {
			if r.logs, closed.logs = append(r.logs, held.changes), append(closed.logs, held.changes); i < len(recipe.decaying) {
				d.decaying = append(d.decaying, held.fold)
			} else {
				d.launches = append(d.launches, held.fold)
			}
		}
		d.take(s.chooseHalfLife(shelf, d, closed))
		r.scale, r.rules.halfLife = d, d.HalfLife
		read(r, d)
	})
}

// settledChoice is the half-life of a shelf, for as long as its products and their closed days stay the same.
type settledChoice struct {
	choice int
	mark   mark
}

func (s *State) chooseHalfLife(shelf Shelf, d *Decay, closed *Ranker) int {
	if d.list.HalfLife != ranking.AutoHalfLife {
		return 0
	}
	settled, holds := s.halfLives.Peek(shelf, 0)
	if holds {
		changed, known := closed.changedSince(settled.mark, changesKept)
		if holds = known; known && len(changed) == 0 {
			return settled.choice
		}
		holds = holds && !slices.ContainsFunc(changed, closed.inGroup(shelf.Group, shelf.Apart))
	}
	if !holds {
		settled.choice = d.choose(shelf.Group, d.list.WeightsIn(s.Weights))
	}
	s.halfLives.Put(shelf, 0, settledChoice{settled.choice, closed.mark()})
	return settled.choice
}
