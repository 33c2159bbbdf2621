package mirror

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// countsBudget is for sums and folds together, so that a shop can spend it on boards or on lists.
// At a million products, a busy window takes about 18 MB and the closed days of a list up to 55 MB.
const countsBudget = 176 << 20

// countsCache holds a *held for each sumKey and foldKey in use.
type countsCache = cache.Cache[any, weighed]

type weighed interface{ weight() int }

func newCountsCache() *countsCache {
	return cache.New(cache.Config[any, weighed]{
		MaxWeight:   countsBudget,
		Weigh:       func(_ any, h weighed) int { return h.weight() },
		LoadTimeout: time.Minute,
	})
}

type sized interface{ Size() int }

// held is counts that are loaded once, and then follow the journal.
type held[T sized] struct {
	// Guarded by memory.mu.
	counts  T
	changes *changeLog

	reserved  atomic.Int64 // its bytes in the cache
	advancing sync.Mutex
	version   ledger.Version
}

func (h *held[T]) weight() int { return int(h.reserved.Load()) }

// reserve makes the weight cover the counts, with room to grow, and reports whether it had to rise.
// The weight stays within the budget however large a shop is, or the cache would not keep the counts at all.
func (h *held[T]) reserve() (rose bool) {
	size := min(h.counts.Size(), countsBudget/3)
	if size <= h.weight() {
		return false
	}
	h.reserved.Store(int64(size + size/16 + 1024))
	return true
}

// source says where some counts come from.
type source[T sized] struct {
	key     any
	segment ranking.Filter
	// changed is when the counts last changed, or 0 if there have never been any.
	changed ledger.Version
	load    func(context.Context) (T, ledger.Version, error)
	// advance adds to h what the journal holds after h's version, and gives it the state's.
	advance func(ctx context.Context, h *held[T]) error
}

func (from source[T]) fresh(ctx context.Context) (*held[T], error) {
	counts, version, err := from.load(ctx)
	if err != nil {
		return nil, err
	}
	h := &held[T]{counts: counts, changes: newChangeLog(), version: version}
	h.reserve()
	return h, nil
}

// isHeld reports whether follow has at most the latest changes to fetch.
func (from source[T]) isHeld(s *State) bool {
	_, found := s.counts.Peek(from.key, s.selection(from.segment))
	return found || from.changed == 0
}

// follow returns the counts, at least as new as s.
func (from source[T]) follow(ctx context.Context, s *State) (*held[T], error) {
	if from.changed == 0 {
		return new(held[T]), nil
	}
	selection := s.selection(from.segment)
	cached, err := s.counts.Get(ctx, from.key, selection, func(ctx context.Context) (weighed, error) { return from.fresh(ctx) })
	if err != nil {
		return nil, err
	}
	h := cached.(*held[T])
	h.advancing.Lock()
	defer h.advancing.Unlock()
	if h.version >= from.changed {
		return h, nil
	}

	if err := from.advance(ctx, h); errors.Is(err, ledger.ErrUnknownVersion) {
		fresh, err := from.fresh(ctx)
		if err != nil {
			return nil, err
		}
		s.mu.Lock()
		h.counts, h.changes, h.version = fresh.counts, fresh.changes, fresh.version
		s.mu.Unlock()
	} else if err != nil {
		return nil, err
	}
	if h.reserve() {
		s.counts.Put(from.key, selection, h)
	}
	return h, nil
}

// selection is the version of what a filter selects.
func (s *State) selection(segment ranking.Filter) int64 {
	if segment == "" {
		return 0
	}
	return int64(s.DefinitionsVersion)
}
