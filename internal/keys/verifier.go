package keys

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

const (
	// MinAdminKeyLength is the length of the shortest admin key that may be configured.
	MinAdminKeyLength = 16

	maxRemembered   = 20_000
	databaseTimeout = 2 * time.Second
	redisTimeout    = 200 * time.Millisecond
)

// allGuesses caps the lookups of secrets that were never issued, over all addresses and replicas.
var allGuesses = ratelimit.Rate{Limit: 100, Window: time.Second}

var lookups = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_key_lookups_total",
	Help: "Keys that were not in memory, by where the answer was sought last.",
}, []string{"source"})

var (
	lookupTrouble  = ops.RequestTrouble("look up keys")
	sharingTrouble = ops.RequestTrouble("share keys through Redis")
)

// Settings tune a Verifier.
type Settings struct {
	AdminKey        string         `env:"SHELFRANK_ADMIN_KEY" placeholder:"SECRET" help:"An admin key of at least 16 characters. It works without the database."`
	KeyTTL          time.Duration  `name:"key-ttl" env:"SHELFRANK_KEY_TTL" default:"300s" help:"How long a key is cached. A revoked key still stops working within a second."`
	UnknownKeyTTL   time.Duration  `name:"unknown-key-ttl" env:"SHELFRANK_UNKNOWN_KEY_TTL" default:"30s" help:"How long the API remembers that a key does not exist."`
	UnknownKeyLimit ratelimit.Rate `env:"SHELFRANK_UNKNOWN_KEY_LIMIT" default:"60/1m" help:"How many different unknown keys one address may try."`
	KeyOutageGrace  time.Duration  `env:"SHELFRANK_KEY_OUTAGE_GRACE" default:"1h" help:"How much longer a cached read or ingest key works while PostgreSQL cannot be reached."`
}

// Check refuses settings that are unsafe.
func (s Settings) Check() error {
	switch {
	case s.AdminKey != "" && len(s.AdminKey) < MinAdminKeyLength:
		return fmt.Errorf("SHELFRANK_ADMIN_KEY is too short: it needs at least %d characters; make one with `openssl rand -hex 24`", MinAdminKeyLength)
	case s.KeyTTL < time.Second || s.UnknownKeyTTL < time.Second:
		return errors.New("SHELFRANK_KEY_TTL and SHELFRANK_UNKNOWN_KEY_TTL must be at least 1s")
	}
	return nil
}

// ThrottledError is the error for a lookup that was not made, because too many unknown keys were tried.
type ThrottledError struct{ ratelimit.Decision }

func (*ThrottledError) Error() string { return "too many unknown keys were tried" }

// Verifier finds the key of a secret in memory, else in Redis, else in PostgreSQL.
type Verifier struct {
	settings Settings
	store    Store
	redis    redis.UniversalClient
	prefix   string
	limiter  *ratelimit.Limiter
	admin    digest
	memory   *cache.Cache[digest, finding]

	head    atomic.Pointer[head]
	started atomic.Bool // a look at PostgreSQL has succeeded
	outage  atomic.Bool // the last look at PostgreSQL failed
}

// A finding is what PostgreSQL said of a secret at one version of the keys.
type finding struct {
	Key     *Key // nil for an unknown secret
	Version int64
	Until   time.Time // shared, so that a pass through Redis does not lengthen the lifetime
}

var configuredAdmin = &Key{ID: "admin", Name: "SHELFRANK_ADMIN_KEY", Scope: "admin", Limit: &ratelimit.Rate{}}

// NewVerifier returns a verifier whose Redis keys start with prefix. It sees changes while Watch runs.
func NewVerifier(settings Settings, store Store, rdb redis.UniversalClient, prefix string, limiter *ratelimit.Limiter) *Verifier {
	v := &Verifier{
		settings: settings, store: store, redis: rdb, prefix: prefix + "keys:", limiter: limiter,
		admin: digestOf(settings.AdminKey),
		memory: cache.New(cache.Config[digest, finding]{
			MaxWeight: maxRemembered,
			TTL:       func(f finding) time.Duration { return time.Until(f.Until) },
		}),
	}
	v.head.Store(&head{})
	return v
}

// Verify returns the key of a secret sent from an address; the caller checks its State. The
// error is ErrUnknown, a *ThrottledError, or else means that the key cannot be checked right now.
func (v *Verifier) Verify(ctx context.Context, secret string, from netip.Addr) (*Key, error) {
	hash := digestOf(secret)
	if v.settings.AdminKey != "" && subtle.ConstantTimeCompare(hash[:], v.admin[:]) == 1 {
		return configuredAdmin, nil
	}
	head := v.head.Load()
	found, remembered := v.memory.Peek(hash, head.version)
	if !remembered {
		var err error
		if found, err = v.miss(ctx, secret, hash, head, from); err != nil {
			return nil, err
		}
	}
	if found.Key == nil {
		return nil, ErrUnknown
	}
	return found.Key, nil
}

func (v *Verifier) miss(ctx context.Context, secret string, hash digest, head *head, from netip.Addr) (finding, error) {
	// No key can be revoked while PostgreSQL is down. But this replica may be the only
	// one cut off from it, so the grace is bounded, and admin keys get none.
	last, _, _ := v.memory.Last(hash)
	graced := last.Key != nil && last.Key.Scope != "admin" && last.Version == head.version &&
		time.Since(last.Until) < v.settings.KeyOutageGrace
	if graced && v.outage.Load() {
		return last, nil
	}
	found, err := v.memory.Get(ctx, hash, head.version, func(ctx context.Context) (finding, error) {
		if !head.mayHold(hash) {
			if err := v.admitGuess(from); err != nil {
				return finding{}, err
			}
		}
		return v.load(ctx, secret, hash, head.version)
	})
	if err != nil && graced {
		return last, nil
	}
	return found, err
}

func (v *Verifier) admitGuess(from netip.Addr) error {
	decision := v.limiter.Allow(ratelimit.Bucket{Route: "unknown keys", Caller: from.String()}, v.settings.UnknownKeyLimit)
	if decision.Allowed {
		decision = v.limiter.Allow(ratelimit.Bucket{Route: "unknown keys", Caller: "all"}, allGuesses)
	}
	if !decision.Allowed {
		return &ThrottledError{decision}
	}
	return nil
}

// load treats Redis as optional. A finding is stored under the version that was current before it
// was read, so one that a revocation overtook is never seen by a replica that knows of the revocation.
func (v *Verifier) load(ctx context.Context, secret string, hash digest, version int64) (finding, error) {
	name := fmt.Sprintf("%s%d:%x", v.prefix, version, hash)
	if found, shared := v.readFromRedis(ctx, name); shared {
		lookups.WithLabelValues("redis").Inc()
		return found, nil
	}

	lookups.WithLabelValues("postgres").Inc()
	findCtx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	key, err := v.store.Find(findCtx, secret)
	found, ttl := finding{Key: &key, Version: version}, v.settings.KeyTTL
	if errors.Is(err, ErrUnknown) {
		found.Key, ttl = nil, v.settings.UnknownKeyTTL
	} else if err != nil {
		lookupTrouble.Note(ctx, err) // the request may still succeed with a cached key, which would hide the error
		return finding{}, fmt.Errorf("look up key: %w", err)
	}
	ttl -= rand.N(ttl / 10) // keys that were loaded together do not expire together
	found.Until = time.Now().Add(ttl)
	// Version 0 is every replica's before its first look, whatever has changed since.
	if version != 0 {
		v.writeToRedis(ctx, name, found, ttl)
	}
	return found, nil
}

func (v *Verifier) readFromRedis(ctx context.Context, name string) (found finding, shared bool) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	encoded, err := v.redis.Get(ctx, name).Bytes()
	if err == nil {
		err = json.Unmarshal(encoded, &found)
	}
	if err != nil && !errors.Is(err, redis.Nil) {
		sharingTrouble.Note(ctx, err)
	}
	return found, err == nil
}

func (v *Verifier) writeToRedis(ctx context.Context, name string, found finding, ttl time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	encoded, err := json.Marshal(found)
	if err == nil {
		err = v.redis.Set(ctx, name, encoded, ttl).Err()
	}
	if err != nil {
		sharingTrouble.Note(ctx, err)
	}
}
