package mirror

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Catalog lends the catalog to read.
func (s *State) Catalog(read func(*Catalog)) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	read(s.catalog)
}

// Read lends read a Ranker of f, with counts at least as new as s.
func (s *State) Read(ctx context.Context, f ranking.Formula, read func(*Ranker)) (err error) {
	sums := make([]*sum, len(f.Terms))
	for i, term := range f.Terms {
		if sums[i], err = s.sum(ctx, sumKey{f.Segment, term.Signal, term.Window}); err != nil {
			return err
		}
	}
	s.Catalog(func(c *Catalog) {
		tallies := make([]*cells.Tally, len(sums))
		for i, sum := range sums {
			tallies[i] = sum.counts
		}
		r := s.Ranker(c, f, tallies)
		for _, sum := range sums {
			r.logs = append(r.logs, sum.changes)
		}
		read(r)
	})
	return nil
}

// Holds reports whether the sums of f are in memory, so that Read has at most their latest changes to fetch.
func (s *State) Holds(f ranking.Formula) bool {
	return !slices.ContainsFunc(f.Terms, func(term ranking.Term) bool {
		return !s.sumSource(sumKey{f.Segment, term.Signal, term.Window}).isHeld(s)
	})
}

// Pinned returns s with sums of its own, which stay as they were at its version. It is for one goroutine.
func (s *State) Pinned() *State {
	pinned := *s
	pinned.pinned = map[sumKey]*sum{}
	return &pinned
}

// Summer adds up some series in a window.
type Summer func(ctx context.Context, series []ranking.Series, w ranking.Window) (*cells.Tally, error)

// SumTerms returns the counts of each of f's terms, for a caller that sums them itself and keeps nothing.
func (s *State) SumTerms(ctx context.Context, f ranking.Formula, sum Summer) (tallies []*cells.Tally, err error) {
	tallies = make([]*cells.Tally, len(f.Terms))
	for i, term := range f.Terms {
		if series := s.Series(f.Segment, term.Signal); s.changed(series, term.Window) > 0 {
			if tallies[i], err = sum(ctx, series, term.Window); err != nil {
				return nil, err
			}
		}
	}
	return tallies, nil
}

type sumKey struct {
	segment ranking.Filter
	signal  ranking.SignalNumber
	window  ranking.Window
}

// sum is the counts of one term.
type sum = held[*cells.Tally]

func (s *State) sum(ctx context.Context, key sumKey) (_ *sum, err error) {
	from := s.sumSource(key)
	if s.pinned == nil || from.changed == 0 {
		return from.follow(ctx, s)
	}
	if s.pinned[key] == nil {
		s.pinned[key], err = from.fresh(ctx)
	}
	return s.pinned[key], err
}

func (s *State) sumSource(key sumKey) source[*cells.Tally] {
	series := s.Series(key.segment, key.signal)
	return source[*cells.Tally]{
		key: key, segment: key.segment, changed: s.changed(series, key.window),
		load: func(ctx context.Context) (*cells.Tally, ledger.Version, error) {
			tally, err := s.ledger.Sum(ctx, series, key.window, cells.AllShards, s.Version)
			return tally, s.Version, err
		},
		advance: func(ctx context.Context, h *sum) error { return s.advanceSum(ctx, series, key.window, h) },
	}
}

func (s *State) advanceSum(ctx context.Context, series []ranking.Series, w ranking.Window, h *sum) error {
	var entries [][]byte
	if err := s.ledger.Journal(ctx, series, w, h.version, s.Version, func(packed []byte) error {
		entries = append(entries, bytes.Clone(packed))
		return nil
	}); err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	h.version = 0 // no version, should an entry turn out damaged halfway
	for _, packed := range entries {
		if err := cmp.Or(h.counts.AddPacked(packed), h.changes.notePacked(packed)); err != nil {
			return err
		}
	}
	h.version = s.Version
	return nil
}

// ChangedProducts returns, in order, the products whose counts for f changed after one version and up to another, and their parents.
func (s *State) ChangedProducts(ctx context.Context, f ranking.Formula, after, upTo ledger.Version) (changed []cells.Product, err error) {
	for _, term := range f.Terms {
		series := s.Series(f.Segment, term.Signal)
		if upTo <= s.Version && s.changed(series, term.Window) <= after {
			continue
		}
		if err := s.ledger.Journal(ctx, series, term.Window, after, upTo, func(packed []byte) error {
			return cells.Unpack(packed, func(p cells.Product, _ ranking.Counts) { changed = append(changed, p) })
		}); err != nil {
			return nil, err
		}
	}
	s.Catalog(func(c *Catalog) {
		if s.CatalogVersion > after {
			changed = slices.AppendSeq(changed, c.ChangedAfter(after))
		}
		for _, p := range changed {
			if parent := c.RankedAs(p); parent != p {
				changed = append(changed, parent)
			}
		}
	})
	slices.Sort(changed)
	return slices.Compact(changed), nil
}
