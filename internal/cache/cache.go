// Package cache is the one in-memory cache behind keys, boards and products:
// bounded, loaded once however many callers wait, and invalidated by version.
package cache

import (
	"context"
	"fmt"
	"hash/maphash"
	"runtime/debug"
	"strconv"
	"time"

	"golang.org/x/sync/singleflight"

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
	loads   singleflight.Group
}

type entry[K comparable, V any] struct {
	key     K
	version int64
	started time.Time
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
	suits := func(e *entry[K, V]) bool {
		return e.key == key && (e.version == version || arrived.Sub(e.started) < c.config.Grace)
	}
	for flight := strconv.FormatUint(maphash.Comparable(c.seed, key), 36); ; {
		loaded := c.loads.DoChan(flight, func() (any, error) { return c.fill(context.WithoutCancel(ctx), key, version, load), nil })
		if old, found := c.find(key); found && suits(old) && !old.expired() {
			return old.value, nil
		}
		select {
		case <-ctx.Done():
			return value, ctx.Err()
		case result := <-loaded:
			// A load that began before the version changed may have read the old data.
			if next := result.Val.(*entry[K, V]); suits(next) {
				return next.value, next.err
			}
		}
	}
}

// fill loads and stores an entry, unless the load before it has just done so.
func (c *Cache[K, V]) fill(ctx context.Context, key K, version int64, load func(context.Context) (V, error)) (e *entry[K, V]) {
	if stored, found := c.find(key); found && stored.version == version && !stored.expired() {
		return stored
	}
	e = &entry[K, V]{key: key, version: version, started: time.Now()}
	ctx, cancel := context.WithTimeout(ctx, c.config.LoadTimeout)
	defer cancel()
	defer func() {
		// This goroutine is outside the HTTP server's recovery.
		if cause := recover(); cause != nil {
			e.err = fmt.Errorf("cache load panicked: %v", cause)
			panicTrouble.Note(ctx, fmt.Errorf("%w\n%s", e.err, debug.Stack()))
		}
	}()
	if e.value, e.err = load(ctx); e.err == nil {
		c.store(key, e)
	}
	return e
}

// Put stores a value that was loaded together with others. As with Get, version must be read before the data.
func (c *Cache[K, V]) Put(key K, version int64, value V) {
	c.store(key, &entry[K, V]{key: key, version: version, started: time.Now(), value: value})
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
