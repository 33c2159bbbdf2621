package mirror

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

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
		for i, held := range sums {
			tallies[i] = held.tally
		}
		r := s.Ranker(c, f, tallies)
		for _, held := range sums {
			r.logs = append(r.logs, held.changes)
		}
		read(r)
	})
	return nil
}

// Holds reports whether the sums of f are in memory, so that Read has at most their latest changes to fetch.
func (s *State) Holds(f ranking.Formula) bool {
	return !slices.ContainsFunc(f.Terms, func(term ranking.Term) bool {
		_, held := s.sums.Peek(sumKey{f.Segment, term.Signal, term.Window}, s.selection(f.Segment))
		return !held && s.changed(s.Series(f.Segment, term.Signal), term.Window) > 0
	})
}

// Pinned returns s with sums of its own, which stay as they were at its version. It is for one goroutine.
func (s *State) Pinned() *State {
	pinned := *s
	pinned.pinned = map[sumKey]*sum{}
	return &pinned
}

// selection is the version of what a filter selects.
func (s *State) selection(segment ranking.Filter) int64 {
	if segment == "" {
		return 0
	}
	return int64(s.DefinitionsVersion)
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

// sum is the counts of one term. It is loaded once, and then follows the journal.
type sum struct {
	weight cacheWeight
	// Guarded by memory.mu.
	tally   *cells.Tally
	changes *changeLog

	advancing sync.Mutex
	version   ledger.Version
}

// cacheWeight is what something that grows weighs in its cache.
type cacheWeight struct{ atomic.Int64 }

// outgrown reports whether a size is above the weight, and then sets one with room to grow. Nothing is too heavy for its cache's budget.
func (w *cacheWeight) outgrown(size, budget int) bool {
	if size = min(size, budget/3); int64(size) <= w.Load() {
		return false
	}
	w.Store(int64(size + size/16 + 1024))
	return true
}

func (s *State) sum(ctx context.Context, key sumKey) (*sum, error) {
	series := s.Series(key.segment, key.signal)
	changed := s.changed(series, key.window)
	if changed == 0 {
		return new(sum), nil
	}
	load := func(ctx context.Context) (*sum, error) {
		tally, err := s.ledger.Sum(ctx, series, key.window, cells.AllShards, s.Version)
		if err != nil {
			return nil, err
		}
		loaded := &sum{tally: tally, changes: newChangeLog(), version: s.Version}
		loaded.weight.outgrown(tally.Size(), sumsBudget)
		return loaded, nil
	}
	if s.pinned != nil {
		var err error
		if s.pinned[key] == nil {
			s.pinned[key], err = load(ctx)
		}
		return s.pinned[key], err
	}
	selection := s.selection(key.segment)
	held, err := s.sums.Get(ctx, key, selection, load)
	if err != nil {
		return nil, err
	}

	held.advancing.Lock()
	defer held.advancing.Unlock()
	if held.version >= changed {
		return held, nil
	}
	if err := s.advance(ctx, series, key.window, held); err != nil {
		return nil, err
	}
	if held.weight.outgrown(held.tally.Size(), sumsBudget) {
		s.sums.Put(key, selection, held)
	}
	return held, nil
}

func (s *State) advance(ctx context.Context, series []ranking.Series, w ranking.Window, held *sum) error {
	var entries [][]byte
	err := s.ledger.Journal(ctx, series, w, held.version, s.Version, func(packed []byte) error {
		entries = append(entries, bytes.Clone(packed))
		return nil
	})
	tally := held.tally
	if errors.Is(err, ledger.ErrUnknownVersion) {
		entries = nil
		tally, err = s.ledger.Sum(ctx, series, w, cells.AllShards, s.Version)
	}
	if err != nil {
		return err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if tally != held.tally {
		held.changes = newChangeLog()
	}
	held.tally, held.version = tally, 0 // no version, should an entry turn out damaged halfway
	for _, packed := range entries {
		if err := cmp.Or(tally.AddPacked(packed), held.changes.notePacked(packed)); err != nil {
			return err
		}
	}
	held.version = s.Version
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
