// Package mirror follows the ledger in memory: its head, the catalog, and the sums of the windows
// in use. Every role ranks from a mirror, so there is one implementation of ranking.
package mirror

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
)

// Polling, unlike LISTEN, works behind PgBouncer and cannot miss a change.
const pollPause = 40 * time.Millisecond

// Scope says how much of the catalog a mirror holds.
type Scope bool

// The scopes.
const (
	Overall    Scope = false // enough for the boards and lists of the whole shop or a segment
	Searchable Scope = true  // also finds products by id, category and brand
)

// Mirror is safe for concurrent use.
type Mirror struct {
	Ledger *ledger.Ledger

	scope   Scope
	syncing sync.Mutex
	state   atomic.Pointer[State]
	checked atomic.Pointer[time.Time]
	recent  atomic.Pointer[recentVersions]

	// Guarded by syncing.
	lastSucceeded bool
	sawRestore    bool // sums that were loaded meanwhile may be of half a database
}

// New returns a mirror that is empty until the first Sync.
func New(l *ledger.Ledger, scope Scope) *Mirror { return &Mirror{Ledger: l, scope: scope} }

// State returns the state as last synced, or nil before that.
func (m *Mirror) State() *State { return m.state.Load() }

// Checked returns when the ledger last confirmed the state, which must exist.
func (m *Mirror) Checked() time.Time { return *m.checked.Load() }

// Follow keeps the mirror in sync until ctx ends.
func (m *Mirror) Follow(ctx context.Context) {
	ops.Repeat(ctx, "follow ledger", pollPause, func(ctx context.Context) error {
		_, err := m.Sync(ctx)
		return err
	})
}

// Sync returns a state that holds every change that was committed before the call.
func (m *Mirror) Sync(ctx context.Context) (*State, error) {
	m.syncing.Lock()
	defer m.syncing.Unlock()
	started, state := time.Now(), m.state.Load()

	quick, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	head, err := m.head(quick)
	m.lastSucceeded = false
	if err != nil {
		return nil, err
	}
	if state == nil || head != state.Head || m.sawRestore {
		slow, cancel := context.WithTimeout(ctx, 2*time.Minute)
		defer cancel()
		if state, err = m.advance(slow, state); err != nil {
			return nil, err
		}
	}
	m.noteVersion(started, state.Version)
	m.checked.Store(&started)
	m.state.Store(state)
	m.lastSucceeded, m.sawRestore = true, false
	return state, nil
}

// head reads the head. After any break in which a restore could have begun, it also makes sure that none is under way.
func (m *Mirror) head(ctx context.Context) (ledger.Head, error) {
	head, err := m.Ledger.Head(ctx)
	if err == nil && (!m.lastSucceeded || time.Since(m.Checked()) > time.Second) {
		err = m.Ledger.CheckNotRestoring(ctx)
		m.sawRestore = m.sawRestore || errors.Is(err, ledger.ErrRestoring)
	}
	return head, err
}

func (m *Mirror) advance(ctx context.Context, old *State) (*State, error) {
	next := new(State)
	if old != nil {
		*next = *old
	}
	if m.sawRestore {
		next.Head = ledger.Head{}
	}
	var changed []ledger.Listing
	news, err := m.Ledger.Follow(ctx, next.Head, func(afresh bool) func(*ledger.Listing) {
		if afresh {
			if old != nil {
				old.DropSums() // two catalogs are held for a moment, and that is memory enough
			}
			next.memory, next.buckets = newMemory(m.Ledger, m.scope), nil
			return func(p *ledger.Listing) { next.catalog.set(p) }
		}
		return func(p *ledger.Listing) { changed = append(changed, *p) }
	})
	if err != nil {
		return nil, err
	}
	next.Head, next.Definitions, next.Sequence = news.Head, news.Definitions, next.Sequence+1
	if news.Afresh {
		next.listed, next.listedInSegments = next.CatalogVersion, next.CatalogVersion
	} else if len(changed) > 0 {
		next.updateCatalog(changed)
	}
	next.buckets = next.buckets.with(news.Buckets)
	if news.Afresh || news.Head.BoardsRevision != old.BoardsRevision {
		next.setPublished(news.Published)
	}
	return next, nil
}

// lagAllowed is half of how far a projection may trail the ledger and still be served.
const lagAllowed = 200 * time.Millisecond

type recentVersions struct {
	noted          time.Time
	newer, earlier ledger.Version
}

func (m *Mirror) noteVersion(now time.Time, v ledger.Version) {
	switch last := m.recent.Load(); {
	case last == nil || now.Sub(last.noted) > 2*lagAllowed:
		m.recent.Store(&recentVersions{now, v, v})
	case now.Sub(last.noted) > lagAllowed:
		m.recent.Store(&recentVersions{now, v, last.newer})
	}
}

// MomentAgo returns the version that the ledger had a few tenths of a second before it was last checked.
func (m *Mirror) MomentAgo() ledger.Version { return m.recent.Load().earlier }

// memory is what the states of one unbroken history share. It changes in place, under mu.
type memory struct {
	ledger      *ledger.Ledger
	mu          sync.RWMutex
	catalog     *Catalog
	counts      *countsCache
	settlements *cache.Cache[Shelf, heldSettlement]
	known       *cache.Cache[ledger.Version, bool]
}

// DropSums frees the sums and folds that are in memory. Whoever needs one loads it again.
func (s *State) DropSums() { s.counts.Clear() }

func newMemory(l *ledger.Ledger, scope Scope) *memory {
	return &memory{
		ledger:      l,
		catalog:     newCatalog(scope),
		known:       cache.New(cache.Config[ledger.Version, bool]{MaxWeight: 256}),
		settlements: cache.New(cache.Config[Shelf, heldSettlement]{MaxWeight: 16_384}),
		counts:      newCountsCache(),
	}
}
