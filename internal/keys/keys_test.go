package keys

import (
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

var home = netip.MustParseAddr("192.0.2.1")

type shop struct {
	Store
	url, prefix string
	settings    Settings
}

func newShop(t *testing.T) *shop {
	t.Parallel()
	url := testenv.Postgres(t)
	pool, err := postgres.Open(t.Context(), url)
	check(t, err)
	t.Cleanup(pool.Close)
	_, err = postgres.Migrate(t.Context(), pool)
	check(t, err)
	return &shop{NewStore(pool), url, testenv.Namespace(t), Settings{
		KeyTTL: time.Hour, UnknownKeyTTL: time.Hour, KeyOutageGrace: time.Hour,
		UnknownKeyLimit: ratelimit.Rate{Limit: 10, Window: time.Hour},
	}}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *shop) issue(t *testing.T, scope string) string {
	t.Helper()
	_, secret, err := s.Create(t.Context(), Key{Scope: scope})
	check(t, err)
	return secret
}

// A replica looks at PostgreSQL only when a test says so, through a tracer that counts and breaks queries.
type replica struct {
	*Verifier
	lookups   atomic.Int64
	cutOff    atomic.Bool
	afterRead atomic.Pointer[func()]
}

func (s *shop) replica(t *testing.T) *replica {
	t.Helper()
	r := &replica{}
	config, err := pgxpool.ParseConfig(s.url)
	check(t, err)
	config.ConnConfig.Tracer = r
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	check(t, err)
	t.Cleanup(pool.Close)
	rdb := testenv.WithoutDeadlines(testenv.Redis(t))
	r.Verifier = NewVerifier(s.settings, NewStore(pool), rdb, s.prefix, ratelimit.New(rdb, s.prefix))
	testenv.Eventually(t, "the first look at the keys", func() bool { return r.readHead(t.Context()) == nil })
	return r
}

func (r *replica) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if strings.Contains(query.SQL, "where hash") {
		r.lookups.Add(1)
	}
	if r.cutOff.Load() {
		timedOut, cancel := context.WithTimeout(ctx, 0)
		defer cancel()
		return timedOut
	}
	return context.WithoutCancel(ctx)
}

// Only cutOff makes a query time out, however slow the machine is.
func (*replica) TraceAcquireStart(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	return context.WithoutCancel(ctx)
}

func (*replica) TraceAcquireEnd(context.Context, *pgxpool.Pool, pgxpool.TraceAcquireEndData) {}

func (r *replica) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {
	if hook := r.afterRead.Swap(nil); hook != nil {
		(*hook)()
	}
}

// says returns the key's state, "unknown", "throttled" or "no telling".
func (r *replica) says(ctx context.Context, secret string) State {
	key, err := r.Verify(ctx, secret, home)
	if _, throttled := errors.AsType[*ThrottledError](err); throttled {
		return "throttled"
	}
	switch {
	case errors.Is(err, ErrUnknown):
		return "unknown"
	case err != nil:
		return "no telling"
	}
	return key.State()
}

func (r *replica) expect(t *testing.T, secret string, want State) {
	t.Helper()
	if got := r.says(t.Context(), secret); got != want {
		t.Errorf("the key is %s, want %s", got, want)
	}
}

func TestSecretIsKeptNowhere(t *testing.T) {
	s := newShop(t)
	secret := s.issue(t, "read")
	r := s.replica(t)
	r.expect(t, secret, Active)

	var kept string
	check(t, s.pool.QueryRow(t.Context(), `select api_keys::text from api_keys`).Scan(&kept))
	for _, name := range r.redis.Keys(t.Context(), r.prefix+"*").Val() {
		kept += name + r.redis.Get(t.Context(), name).Val()
	}
	if strings.Contains(kept, secret[len(secret)-26:]) {
		t.Errorf("the secret is in %s", kept)
	}
}

func TestOneLookupServesAllCallersAndReplicas(t *testing.T) {
	s := newShop(t)
	for secret, want := range map[string]State{s.issue(t, "read"): Active, "never issued": "unknown"} {
		first, second := s.replica(t), s.replica(t)
		var group sync.WaitGroup
		for range 1000 {
			group.Go(func() { first.expect(t, secret, want) })
		}
		group.Wait()
		second.expect(t, secret, want)
		if a, b := first.lookups.Load(), second.lookups.Load(); a != 1 || b != 0 {
			t.Errorf("%s key: the replicas made %d and %d lookups, want 1 and 0", want, a, b)
		}
	}
}

func TestTimeoutIsNotRememberedAsUnknown(t *testing.T) {
	s := newShop(t)
	secret := s.issue(t, "read")
	r := s.replica(t)
	r.cutOff.Store(true)
	r.expect(t, secret, "no telling")
	r.cutOff.Store(false)
	r.expect(t, secret, Active)
}

func TestRevocationOvertakesALoad(t *testing.T) {
	s := newShop(t)
	secret := s.issue(t, "read")
	r := s.replica(t)
	r.afterRead.Store(new(func() {
		if _, err := s.Revoke(t.Context(), secret); err != nil || r.readHead(t.Context()) != nil {
			t.Errorf("revoke during the load: %v", err)
		}
	}))
	r.expect(t, secret, Active) // asked before the revocation
	r.expect(t, secret, Revoked)
	s.replica(t).expect(t, secret, Revoked)
}

func TestRememberedKeyExpiresOnTime(t *testing.T) {
	s := newShop(t)
	_, secret, err := s.Create(t.Context(), Key{Scope: "read", ExpiresAt: new(time.Now().Add(700 * time.Millisecond))})
	check(t, err)
	r := s.replica(t)
	testenv.Eventually(t, "the key expires", func() bool { return r.says(t.Context(), secret) == Expired })
	if got := r.lookups.Load(); got != 1 {
		t.Errorf("%d lookups, want 1", got)
	}
}

func TestGuessesAreLimitedButLockNoKeyOut(t *testing.T) {
	s := newShop(t)
	secret := s.issue(t, "read")
	r := s.replica(t)
	for range 200 {
		r.says(t.Context(), rand.Text())
	}
	r.expect(t, rand.Text(), "throttled")
	if got := r.lookups.Load(); got != 10 {
		t.Errorf("%d guesses reached PostgreSQL, want 10", got)
	}
	r.expect(t, secret, Active)
}

func TestOutage(t *testing.T) {
	s := newShop(t)
	read, admin := s.issue(t, "read"), s.issue(t, "admin")
	connected := s.replica(t) // with the long TTL, so that the version it relays stays in Redis
	s.settings.KeyTTL = time.Second
	r := s.replica(t)
	s.settings.KeyOutageGrace = 0
	strict := s.replica(t)
	for _, each := range []*replica{r, strict} {
		each.expect(t, read, Active)
		each.expect(t, admin, Active)
		each.cutOff.Store(true)
		if each.readHead(t.Context()) == nil || each.Ready() != nil {
			t.Fatal("want a replica that is cut off, and still ready")
		}
	}

	testenv.Eventually(t, "keys without grace lapse", func() bool {
		return r.says(t.Context(), admin) == "no telling" && strict.says(t.Context(), read) == "no telling"
	})
	r.expect(t, read, Active)

	_, err := s.Revoke(t.Context(), read)
	check(t, errors.Join(err, connected.readHead(t.Context()), connected.relayVersion(t.Context()), r.relayVersion(t.Context())))
	r.expect(t, read, "no telling")
}
