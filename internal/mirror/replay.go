package mirror

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/fold"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Replay ranks lists as they stood on one morning after another. It rolls folds of its
// own forward, and leaves those that pages are served from alone. It is for one goroutine.
type Replay struct {
	state *State
	folds map[foldKey]*rollingFold // the keys have no day
}

type rollingFold struct {
	*fold.Fold
	days *ledger.SlidingDays
}

// Replay returns a Replay of a shop with these lists, which need not be stored.
func (s *State) Replay(lists ranking.Lists) *Replay {
	state, definitions := *s, *s.Definitions
	state.Definitions, definitions.Lists = &definitions, lists
	return &Replay{&state, map[foldKey]*rollingFold{}}
}

// Read is ReadList at the start of the shelf's day, which must not be before that of an earlier call.
func (r *Replay) Read(ctx context.Context, shelf Shelf, read func(*Ranker, *Decay)) error {
	recipe := r.state.recipe(shelf)
	var folds []*fold.Fold
	for _, key := range recipe.folds() {
		f, err := r.fold(ctx, key)
		if err != nil {
			return err
		}
		folds = append(folds, f)
	}
	recipe.today.Terms = nil
	return r.state.Read(ctx, recipe.today, func(ranker *Ranker) {
		d := recipe.decay(ranker, shelf.Day, folds)
		d.apply(ranker, d.settle(shelf.Group, d.list.WeightsIn(r.state.Weights)))
		read(ranker, d)
	})
}

func (r *Replay) fold(ctx context.Context, key foldKey) (*fold.Fold, error) {
	s, anyDay := r.state, foldKey{Part: key.Part, segment: key.segment}
	series, f := s.Series(key.segment, key.Signal), r.folds[anyDay]
	if f == nil {
		f = &rollingFold{fold.New(key.Plan, key.day), s.ledger.SlidingDays(series, s.Version)}
		r.folds[anyDay] = f
	}
	if key.day-f.Day >= ranking.ListDays { // too far to rescale, and a list's days have all left
		delete(r.folds, anyDay)
		return r.fold(ctx, key)
	}
	f.MoveTo(key.day)
	if err := f.days.MoveTo(ctx, key.Plan.Span(key.day), f.Add); err != nil {
		return nil, err
	}
	if blurred := f.Blurred(); len(blurred) > 0 {
		sharp, err := s.ledger.FoldAfresh(ctx, key.Plan, series, key.day, blurred, s.Version)
		if err != nil {
			return nil, err
		}
		f.Adopt(sharp, blurred)
	}
	return f.Fold, nil
}
