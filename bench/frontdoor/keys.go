package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/internal/keys"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

// lookupCount counts the queries for a key that reach PostgreSQL.
type lookupCount struct{ atomic.Int64 }

func (c *lookupCount) TraceQueryStart(ctx context.Context, _ *pgx.Conn, query pgx.TraceQueryStartData) context.Context {
	if strings.Contains(query.SQL, "from api_keys where hash") {
		c.Add(1)
	}
	return ctx
}

func (*lookupCount) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

type workload struct {
	name              string
	requests, callers int
	valid             bool
	request           func(i int) (secret string, from netip.Addr)
}

func (b *bench) keyChecks(ctx context.Context, table io.Writer) error {
	var lookups lookupCount
	config, err := pgxpool.ParseConfig(os.Getenv("SHELFRANK_DATABASE_URL"))
	if err != nil {
		return errors.New("SHELFRANK_DATABASE_URL is not valid")
	}
	config.MaxConns, config.MinConns = 8, 8
	config.ConnConfig.Tracer, config.ConnConfig.RuntimeParams["search_path"] = &lookups, b.name
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	if _, err := pool.Exec(ctx, "create schema "+b.name); err != nil {
		return err
	}
	defer func() { _, _ = pool.Exec(context.WithoutCancel(ctx), "drop schema "+b.name+" cascade") }()
	if _, err := postgres.Migrate(ctx, pool); err != nil {
		return err
	}
	store := keys.NewStore(pool)
	_, secret, err := store.Create(ctx, keys.Key{Scope: "read"})
	if err != nil {
		return err
	}

	address := func(i int) netip.Addr { return netip.AddrFrom4([4]byte{10, byte(i >> 16), byte(i >> 8), byte(i)}) }
	fmt.Fprintln(table, "KEY CHECKS\tCACHE\tREQUESTS\tDATABASE LOOKUPS\tP50\tP99\tALL")
	for _, w := range []workload{
		{"cold burst, one good key", 1000, 1000, true, func(int) (string, netip.Addr) { return secret, address(1) }},
		{"one bad key", b.flood, callers, false, func(int) (string, netip.Addr) { return "bad", address(1) }},
		{"random keys, one address", b.flood, callers, false, func(int) (string, netip.Addr) { return rand.Text(), address(1) }},
		{"random keys and addresses", b.flood, callers, false, func(i int) (string, netip.Addr) { return rand.Text(), address(i) }},
	} {
		verifier, stop, err := b.coldVerifier(ctx, store)
		if err != nil {
			return err
		}
		withCache := func(secret string, from netip.Addr) error {
			_, err := verifier.Verify(ctx, secret, from)
			return err
		}
		without := func(secret string, _ netip.Addr) error {
			_, err := store.Find(ctx, secret)
			return err
		}
		err = errors.Join(w.measure(table, "with", &lookups, withCache), w.measure(table, "without", &lookups, without))
		stop()
		if err != nil {
			return err
		}
	}
	return nil
}

// coldVerifier has the default settings, and remembers nothing in memory or in Redis.
func (b *bench) coldVerifier(ctx context.Context, store keys.Store) (*keys.Verifier, context.CancelFunc, error) {
	prefix := b.name + ":" + rand.Text() + ":"
	verifier := keys.NewVerifier(keys.Settings{
		KeyTTL: 300 * time.Second, UnknownKeyTTL: 30 * time.Second, UnknownKeyLimit: ratelimit.Rate{Limit: 60, Window: time.Minute},
	}, store, b.redis, prefix, ratelimit.New(b.redis, prefix))
	ctx, stop := context.WithCancel(ctx)
	go verifier.Watch(ctx)
	var err error
	for verifier.Ready() != nil && err == nil {
		err = ops.Sleep(ctx, time.Millisecond)
	}
	return verifier, stop, err
}

func (w workload) measure(table io.Writer, cache string, lookups *lookupCount, check func(string, netip.Addr) error) error {
	lookups.Store(0)
	took := make([]time.Duration, w.requests)
	start := make(chan struct{})
	var group errgroup.Group
	for caller := range w.callers {
		group.Go(func() error {
			<-start
			for i := caller; i < w.requests; i += w.callers {
				secret, from := w.request(i)
				asked := time.Now()
				err := check(secret, from)
				took[i] = time.Since(asked)
				_, throttled := errors.AsType[*keys.ThrottledError](err)
				if refused := throttled || errors.Is(err, keys.ErrUnknown); w.valid && err != nil || !w.valid && !refused {
					return errors.Join(fmt.Errorf("%s: a wrong answer", w.name), err)
				}
			}
			return nil
		})
	}
	started := time.Now()
	close(start)
	if err := group.Wait(); err != nil {
		return err
	}
	all := time.Since(started)
	fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\t%s\t%s\n", w.name, cache, w.requests, lookups.Load(),
		report.Quantile(took, 0.5).Round(100*time.Nanosecond), report.Quantile(took, 0.99).Round(100*time.Nanosecond), all.Round(100*time.Microsecond))
	return nil
}
