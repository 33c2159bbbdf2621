package mirror

import (
	"context"
	"errors"
	"sync"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/fold"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type foldKey struct {
	fold.Part
	segment ranking.Filter
	day     ranking.Day
}

// heldFold is the closed days of one part of a list. It is loaded once, and then follows late events in the journal.
type heldFold struct {
	// Guarded by memory.mu.
	fold    *fold.Fold
	changes *changeLog

	weight    cacheWeight
	advancing sync.Mutex
	version   ledger.Version
}

// foldChanged returns when the days of a fold last changed, or 0 if they have never had counts.
func (s *State) foldChanged(key foldKey) ledger.Version {
	return s.changed(s.Series(key.segment, key.Signal), key.Plan.Span(key.day).Window())
}

func (s *State) fold(ctx context.Context, key foldKey) (*heldFold, error) {
	series, changed := s.Series(key.segment, key.Signal), s.foldChanged(key)
	if changed == 0 {
		return new(heldFold), nil
	}
	load := func(ctx context.Context) (*heldFold, error) {
		f, version, err := s.ledger.Fold(ctx, key.Plan, series, key.day)
		if err != nil {
			return nil, err
		}
		loaded := &heldFold{fold: f, changes: newChangeLog(), version: version}
		loaded.weight.outgrown(f.Size(), foldsBudget)
		return loaded, nil
	}
	selection := s.selection(key.segment)
	held, err := s.folds.Get(ctx, key, selection, load)
	if err != nil {
		return nil, err
	}

	held.advancing.Lock()
	defer held.advancing.Unlock()
	if held.version >= changed {
		return held, nil
	}
	if err = s.advanceFold(ctx, series, held); errors.Is(err, ledger.ErrUnknownVersion) {
		var fresh *heldFold
		if fresh, err = load(ctx); err == nil {
			s.mu.Lock()
			held.fold, held.changes, held.version = fresh.fold, fresh.changes, fresh.version
			s.mu.Unlock()
		}
	}
	if held.weight.outgrown(held.fold.Size(), foldsBudget) {
		s.folds.Put(key, selection, held)
	}
	return held, err
}

func (s *State) advanceFold(ctx context.Context, series []ranking.Series, held *heldFold) error {
	f := held.fold
	late, err := s.ledger.JournalOfDays(ctx, series, f.Plan.Span(f.Day), held.version, s.Version)
	if err != nil {
		return err
	}
	held.version = 0 // no version, should anything below fail halfway
	s.mu.Lock()
	err = late.Each(func(day ranking.Day, p cells.Product, c ranking.Counts) {
		f.Add(day, p, c)
		held.changes.note(p)
	})
	s.mu.Unlock()
	if err != nil {
		return err
	}
	if blurred := f.Blurred(); len(blurred) > 0 {
		sharp, err := s.ledger.FoldAfresh(ctx, f.Plan, series, f.Day, blurred, s.Version)
		if err != nil {
			return err
		}
		s.mu.Lock()
		f.Adopt(sharp, blurred)
		held.changes = newChangeLog()
		s.mu.Unlock()
	}
	held.version = s.Version
	return nil
}
