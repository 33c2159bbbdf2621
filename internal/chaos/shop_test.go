//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

const (
	// timezone is half an hour off UTC, so that no day or hour is right by accident.
	timezone = "Asia/Kolkata"
	depth    = 100
	// timeout is for a busy machine. Only a failing run waits for it.
	timeout = 2 * time.Minute
)

// shop is a deployment with servers of its own.
type shop struct {
	*devstack.Stack
	t *testing.T

	apis, consumers, workers role
	apiURLs                  []string

	calendar ranking.Calendar
	pool     *pgxpool.Pool
	redis    redis.UniversalClient
	live     *live.Store
	temporal client.Client
	markets  *testshop.Markets
	traffic  *traffic
	brokers  *brokers // nil while the stack's own broker runs

	mu       sync.Mutex
	findings []string
}

// role is the processes of one role. Each reaches PostgreSQL through a proxy, in which a trap can be set.
type role struct {
	processes []*devstack.Process
	trap      atomic.Pointer[trap]
}

// newShop starts the servers, and that many processes of each role.
func newShop(t *testing.T, binary string, seed uint64, replicas int) *shop {
	t.Helper()
	s := &shop{t: t}
	dir, err := os.MkdirTemp("", "shelfrank-chaos-") //nolint:usetesting // a failed run keeps its logs
	s.must(err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the logs are in %s", filepath.Join(dir, "logs"))
		} else {
			s.must(os.RemoveAll(dir))
		}
	})
	ctx := t.Context()
	s.Stack, err = devstack.Open(ctx, devstack.Config{Dir: dir, Binary: binary, FreePorts: true, Timezone: timezone, Topics: append([]string{compactedTopic}, plainTopics...)})
	s.must(err)
	t.Cleanup(s.Close)
	s.must(s.Start(ctx))
	s.must(s.Migrate(ctx))

	s.calendar, err = ranking.NewCalendar(timezone)
	s.must(err)
	s.pool, err = postgres.Open(ctx, s.DatabaseURL)
	s.must(err)
	t.Cleanup(s.pool.Close)
	s.markets, err = testshop.OpenMarkets(ctx, s.pool, timezone)
	s.must(err)
	s.redis, err = connect.Redis{URL: s.RedisURL}.Client()
	s.must(err)
	t.Cleanup(func() { _ = s.redis.Close() })
	s.live = live.New(s.redis, "shelfrank:")
	s.temporal, err = connect.Temporal{Address: s.Temporal.Addr}.Client()
	s.must(err)
	t.Cleanup(s.temporal.Close)
	s.traffic = newTraffic(s, seed)
	s.startRoles(replicas)
	return s
}

func (s *shop) startRoles(replicas int) {
	var starting errgroup.Group
	for name, r := range map[string]*role{"api": &s.apis, "consumer": &s.consumers, "worker": &s.workers} {
		r.processes = make([]*devstack.Process, replicas)
		for i := range replicas {
			database, err := url.Parse(s.DatabaseURL)
			s.must(err)
			database.Host = s.startProxy(r, i)
			settings := []string{"SHELFRANK_DATABASE_URL=" + database.String(), "SHELFRANK_RATE_LIMIT=off"}
			if name == "api" {
				addr := s.freeAddr()
				s.apiURLs, settings = append(s.apiURLs, "http://"+addr), append(settings, "SHELFRANK_HTTP_ADDR="+addr)
			}
			starting.Go(func() (err error) {
				r.processes[i], err = s.StartRole(s.t.Context(), name, settings...)
				return err
			})
		}
	}
	s.must(starting.Wait())
}

func (s *shop) roles() (all []*devstack.Process) {
	for _, r := range []*role{&s.apis, &s.consumers, &s.workers} {
		all = append(all, r.processes...)
	}
	return all
}

func (s *shop) freeAddr() string {
	addr, err := devstack.FreeAddr(s.t.Context())
	s.must(err)
	return addr
}

func (s *shop) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// find notes something wrong with the product. Unlike a failure of the harness, a mutant is expected to cause it.
func (s *shop) find(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.findings = append(s.findings, fmt.Sprintf(format, args...))
}

func (s *shop) found(prefix string) (findings []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, finding := range s.findings {
		if strings.HasPrefix(finding, prefix) {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (s *shop) wantNoFindings() {
	s.t.Helper()
	if findings := s.found(""); len(findings) > 0 {
		s.t.Fatalf("%d findings, first:\n%s", len(findings), strings.Join(findings[:min(len(findings), 20)], "\n"))
	}
}

// background runs tasks until stop is called or the test ends.
func (s *shop) background(tasks ...func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	for _, task := range tasks {
		running.Go(func() { task(ctx) })
	}
	stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(stop)
	return stop
}

// await tries until check passes. Any server may be down meanwhile, so an error is only a reason to try again.
func await(ctx context.Context, what string, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if ops.Sleep(ctx, 200*time.Millisecond) != nil {
			return fmt.Errorf("waited in vain until %s: %w", what, err)
		}
	}
}

// awaitSQL waits until a query answers true.
func (s *shop) awaitSQL(ctx context.Context, what, query string, args ...any) error {
	return await(ctx, what, func(ctx context.Context) error {
		var holds bool
		if err := s.pool.QueryRow(ctx, query, args...).Scan(&holds); err != nil || holds {
			return err
		}
		return fmt.Errorf("still false: %s", query)
	})
}
