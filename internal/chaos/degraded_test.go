//go:build chaos

package chaos

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/workflows"
)

func TestServiceGoesOnWithoutEachServer(t *testing.T) {
	t.Parallel()
	s := newShop(t, testenv.Binary(t), *seed, 1)
	ctx := t.Context()
	s.traffic.open()

	t.Log("without Redis, new events reach the boards")
	s.Redis.Kill()
	s.traffic.burst(20)
	s.runWorkflow(workflows.RefreshRankingsType, 0)
	c := s.newComparison()
	c.compareCounts()
	c.compareRecent()
	s.wantNoFindings()
	s.must(s.Redis.Start(ctx))

	t.Log("without Temporal and Kafka, every kind of board is served")
	s.runWorkflow(workflows.RefreshRankingsType, 0)
	s.Temporal.Kill()
	s.Kafka.Kill()
	c.compareRecent()
	c.comparePublished()
	c.compareComputed()
	s.wantNoFindings()
	s.must(s.Kafka.Start(ctx))
	s.must(s.Temporal.Start(ctx))

	t.Log("without PostgreSQL, the last boards are served with their age")
	type question struct{ path, key string }
	last := map[question]page{}
	for _, q := range []question{{"", ""}, {"", s.AdminKey}, {"?period=weekly", ""}} {
		s.must(await(ctx, "a fresh board is served", func(ctx context.Context) (err error) {
			if last[q], err = readPage(ctx, s.apiURLs[0], q.path, q.key); err == nil && (len(last[q].Content) == 0 || age(last[q].header) > 0) {
				err = fmt.Errorf("got %+v", last[q])
			}
			return err
		}))
	}
	s.Postgres.Kill()
	s.traffic.burst(50)
	for q, want := range last {
		testenv.Eventually(t, "the board says that it is old", func() bool {
			got, err := readPage(ctx, s.apiURLs[0], q.path, q.key)
			s.must(err)
			if diff := cmp.Diff(want.Content, got.Content); diff != "" {
				t.Fatalf("%q changed (-before +now):\n%s", q.path, diff)
			}
			return age(got.header) >= 4 && got.StaleSeconds >= 4
		})
	}
	s.must(s.Postgres.Start(ctx))
	s.wantExact()
	testenv.Eventually(t, "the board is fresh again", func() bool {
		got, err := readPage(ctx, s.apiURLs[0], "", "")
		return err == nil && age(got.header) == 0 && got.StaleSeconds == 0
	})
}

func age(header http.Header) int {
	seconds, _ := strconv.Atoi(header.Get("Shelfrank-Stale-Seconds"))
	return seconds
}

func TestRolesStartBeforeTheirServersAndDrainOnSIGTERM(t *testing.T) {
	t.Parallel()
	s := newShop(t, testenv.Binary(t), *seed, 0)
	s.apiURLs = []string{"http://" + s.HTTPAddr}
	stopServers := func() {
		s.Postgres.Kill()
		s.Redis.Kill()
		s.Temporal.Kill()
		s.Kafka.Kill()
	}

	t.Log("with no server, each role is alive but not ready, and stops when asked")
	stopServers()
	roles := s.launchRoles()
	roles.await("/healthz", http.StatusOK)
	roles.await("/readyz", http.StatusServiceUnavailable)
	roles.terminate()

	t.Log("each becomes ready by itself, and stops under traffic")
	roles = s.launchRoles()
	roles.await("/healthz", http.StatusOK)
	s.must(s.Start(t.Context()))
	roles.await("/readyz", http.StatusOK)
	s.traffic.open()
	stop := s.background(s.traffic.flow)
	s.runWorkflow(workflows.WeeklyRankingType, 0)
	roles.terminate()
	stop()

	t.Log("nothing was lost, and each stops even when its servers have gone first")
	roles = s.launchRoles()
	roles.await("/readyz", http.StatusOK)
	s.wantExact()
	stopServers()
	roles.terminate()
}

// launched are the three roles, run without waiting for them to be ready and with their exit status at hand.
type launched struct {
	*shop
	byOpsAddr map[string]*exec.Cmd
}

func (s *shop) launchRoles() launched {
	roles := launched{s, map[string]*exec.Cmd{}}
	for _, name := range []string{"api", "consumer", "worker"} {
		addr := s.freeAddr()
		cmd := s.Command(name, "--ops-addr", addr)
		cmd.Env, cmd.Stderr = append(cmd.Env, "SHELFRANK_RATE_LIMIT=off"), new(bytes.Buffer)
		s.must(cmd.Start())
		s.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // both fail after terminate
		roles.byOpsAddr[addr] = cmd
	}
	return roles
}

func (l launched) await(path string, status int) {
	l.t.Helper()
	for addr, cmd := range l.byOpsAddr {
		testenv.Eventually(l.t, fmt.Sprintf("%s of the %s answers %d", path, cmd.Args[1], status), func() bool {
			_, _, err := get(l.t.Context(), "http://"+addr+path, "")
			return err == nil && status == http.StatusOK || err != nil && strings.Contains(err.Error(), http.StatusText(status))
		})
	}
}

func (l launched) terminate() {
	l.t.Helper()
	// Orchestrators wait half a minute.
	ctx, cancel := context.WithTimeout(l.t.Context(), 30*time.Second)
	defer cancel()
	for _, cmd := range l.byOpsAddr {
		l.must(cmd.Process.Signal(syscall.SIGTERM))
		context.AfterFunc(ctx, func() { _ = cmd.Process.Signal(syscall.SIGQUIT) }) // shows where it hangs
	}
	for _, cmd := range l.byOpsAddr {
		if err := cmd.Wait(); err != nil {
			l.t.Fatalf("the %s ended with %v:\n%s", cmd.Args[1], err, cmd.Stderr)
		}
	}
}
