// Package cache is the one in-memory cache behind keys, boards and products:
// bounded, loaded once however many callers wait, and invalidated by version.
package cache

import (
	"context"
	"fmt"
	"hash/maphash"
	"runtime/debug"
	"sync"
	"time"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// A load reports its own errors, but cannot report a panic.
var panicTrouble = ops.RequestTrouble("fill caches")

// Config describes a cache.
type Config[K comparable, V any] struct {
	// MaxWeight bounds the total weight of the entries.
	MaxWeight uint64
	// Weigh gives an entry's weight. Without it, each weighs 1.
	Weigh func(K, V) int
	// TTL gives an entry's lifetime. Without it, only a new version ends an entry.
	TTL func(V) time.Duration
	// Grace is how long after it was loaded an entry of another version is still served,
	// while its replacement loads. It keeps callers from queueing behind a value that never rests.
	Grace time.Duration
	// LoadTimeout ends a load, which no single caller may cancel. The default is 10 s.
	LoadTimeout time.Duration
}

// Cache remembers values by key and version. It never remembers an error.
type Cache[K comparable, V any] struct {
	config  Config[K, V]
	entries store
	seed    maphash.Seed

	mu      sync.Mutex
	loading map[K]*entry[K, V]
}

type entry[K comparable, V any] struct {
	key     K
	version int64
	started time.Time
	done    chan struct{} // closed once the fields below are set
	value   V
	err     error
	expires time.Time
	size    uint32
}

func (e *entry[K, V]) weight() uint32 { return e.size }

func (e *entry[K, V]) expired() bool { return !e.expires.IsZero() && time.Now().After(e.expires) }

// New returns an empty cache.
func New[K comparable, V any](config Config[K, V]) *Cache[K, V] {
	if config.Weigh == nil {
		config.Weigh = func(K, V) int { return 1 }
	}
	if config.LoadTimeout == 0 {
		config.LoadTimeout = 10 * time.Second
	}
	return &Cache[K, V]{
		config:  config,
		loading: map[K]*entry[K, V]{},
		entries: newStore(config.MaxWeight),
		seed:    maphash.MakeSeed(),
	}
}

// find takes two keys with one hash for a miss.
func (c *Cache[K, V]) find(key K) (*entry[K, V], bool) {
	stored, _ := c.entries.GetIfPresent(maphash.Comparable(c.seed, key))
	e, found := stored.(*entry[K, V])
	return e, found && e.key == key
}

// Peek returns the value of key if it is at hand for this version. Hot paths call it
// first, to spare the closure that Get needs.
func (c *Cache[K, V]) Peek(key K, version int64) (value V, found bool) {
	if e, found := c.find(key); found && e.version == version && !e.expired() {
		return e.value, true
	}
	return value, false
}

// Last returns the value that was last loaded for key, however old, and when its load began.
func (c *Cache[K, V]) Last(key K) (value V, loaded time.Time, found bool) {
	if e, found := c.find(key); found {
		return e.value, e.started, true
	}
	return value, loaded, false
}

// Get returns the value of key at version, which must be read before the data that load reads.
// Concurrent misses share one call of load, and it goes on when a caller gives up.
func (c *Cache[K, V]) Get(ctx context.Context, key K, version int64, load func(context.Context) (V, error)) (value V, err error) {
	if value, found := c.Peek(key, version); found {
		return value, nil
	}
	arrived := time.Now()
	suits := func(e *entry[K, V]) bool { return e.version == version || arrived.Sub(e.started) < c.config.Grace }
	for {
		next := c.start(ctx, key, version, load)
		if old, found := c.find(key); found && suits(old) && !old.expired() {
			return old.value, nil
		}
		select {
		case <-ctx.Done():
			return value, ctx.Err()
		case <-next.done:
			// A load that began before the version changed may have read the old data.
			if suits(next) {
				return next.value, next.err
			}
		}
	}
}

// start returns the load of key that is under way or has just served this version, or begins one.
func (c *Cache[K, V]) start(ctx context.Context, key K, version int64, load func(context.Context) (V, error)) *entry[K, V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, found := c.loading[key]; found {
		return e
	}
	if e, found := c.find(key); found && e.version == version && !e.expired() {
		return e
	}
	e := &entry[K, V]{key: key, version: version, started: time.Now(), done: make(chan struct{})}
	c.loading[key] = e
	go c.run(context.WithoutCancel(ctx), key, e, load)
	return e
}

func (c *Cache[K, V]) run(ctx context.Context, key K, e *entry[K, V], load func(context.Context) (V, error)) {
	ctx, cancel := context.WithTimeout(ctx, c.config.LoadTimeout)
	defer cancel()
	defer func() {
		// This goroutine is outside the HTTP server's recovery.
		if cause := recover(); cause != nil {
			e.err = fmt.Errorf("cache load panicked: %v", cause)
			panicTrouble.Note(ctx, fmt.Errorf("%w\n%s", e.err, debug.Stack()))
		}
		c.mu.Lock()
		delete(c.loading, key)
		c.mu.Unlock()
		close(e.done)
	}()
	if e.value, e.err = load(ctx); e.err == nil {
		c.store(key, e)
	}
}

// Put stores a value that was loaded together with others. As with Get, version must be read before the data.
func (c *Cache[K, V]) Put(key K, version int64, value V) {
	e := &entry[K, V]{key: key, version: version, started: time.Now(), value: value, done: make(chan struct{})}
	close(e.done)
	c.store(key, e)
}

func (c *Cache[K, V]) store(key K, e *entry[K, V]) {
	if c.config.TTL != nil {
		e.expires = e.started.Add(c.config.TTL(e.value))
	}
	e.size = uint32(max(1, c.config.Weigh(key, e.value)))
	c.entries.Set(maphash.Comparable(c.seed, key), e)
}

// Clear forgets every value. Loads under way still store theirs.
func (c *Cache[K, V]) Clear() { c.entries.InvalidateAll() }
