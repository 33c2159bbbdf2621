package mirror

import (
	"context"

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

// heldFold is the closed days of one part of a list. Only late events change it.
type heldFold = held[*fold.Fold]

// foldChanged returns when the days of a fold last changed, or 0 if they have never had counts.
func (s *State) foldChanged(key foldKey) ledger.Version {
	return s.changed(s.Series(key.segment, key.Signal), key.Plan.Span(key.day).Window())
}

func (s *State) foldSource(key foldKey) source[*fold.Fold] {
	series := s.Series(key.segment, key.Signal)
	return source[*fold.Fold]{
		key: key, segment: key.segment, changed: s.foldChanged(key),
		load: func(ctx context.Context) (*fold.Fold, ledger.Version, error) {
			return s.ledger.Fold(ctx, key.Plan, series, key.day)
		},
		advance: func(ctx context.Context, h *heldFold) error { return s.advanceFold(ctx, series, h) },
	}
}

func (s *State) advanceFold(ctx context.Context, series []ranking.Series, h *heldFold) error {
	f := h.counts
	late, err := s.ledger.JournalOfDays(ctx, series, f.Plan.Span(f.Day), h.version, s.Version)
	if err != nil {
		return err
	}
	h.version = 0 // no version, should anything below fail halfway
	s.mu.Lock()
	err = late.Each(func(day ranking.Day, p cells.Product, c ranking.Counts) {
		f.Add(day, p, c)
		h.changes.note(p)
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
		h.changes = newChangeLog()
		s.mu.Unlock()
	}
	h.version = s.Version
	return nil
}
