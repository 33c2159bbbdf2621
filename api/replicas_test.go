package api_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

const product = "/api/v1/products/"

// passed sends requests all at once and counts those that were not limited.
func passed(requests int, request func(i int) testenv.Exchange) int {
	var count atomic.Int64
	var group sync.WaitGroup
	for i := range requests {
		group.Go(func() {
			if request(i).Status != http.StatusTooManyRequests {
				count.Add(1)
			}
		})
	}
	group.Wait()
	return int(count.Load())
}

func TestTwoReplicasShareLimits(t *testing.T) {
	t.Parallel()
	s := testenv.Deploy(t, "SHELFRANK_RATE_LIMIT=10/1h", "SHELFRANK_KEY_RATE_LIMIT=20/1h")
	s.Run("migrate")
	plain := s.Run("keys", "create", "--scope", "read")
	own := s.Run("keys", "create", "--scope", "read", "--rate-limit", "30/1h")
	direct := []*testenv.Process{s.ReadyAPI(), s.ReadyAPI()}
	proxied := []*testenv.Process{s.ReadyAPI("--trusted-proxies", "127.0.0.1"), s.ReadyAPI("--trusted-proxies", "127.0.0.0/8")}

	for _, c := range []struct {
		name           string
		replicas       []*testenv.Process
		key, forwarded string
		want           int
	}{
		{"an untrusted peer that changes X-Forwarded-For", direct, "", "198.51.100.%d", 10},
		{"one IPv6 /64", proxied, "", "2001:db8:0:1::%d", 10},
		{"many addresses behind a trusted proxy", proxied, "", "198.51.100.%d", 100},
		{"a key", proxied, plain, "198.51.100.%d", 20},
		{"a key with its own limit", direct, own, "198.51.100.%d", 30},
	} {
		got := passed(100, func(i int) testenv.Exchange {
			return c.replicas[i%2].Get(product+strconv.Itoa(i), c.key, "X-Forwarded-For", fmt.Sprintf(c.forwarded, i))
		})
		if got != c.want {
			t.Errorf("%s: %d of 100 passed, want %d", c.name, got, c.want)
		}
	}
}

func TestWaitingAsToldFindsRoomOnAnotherReplica(t *testing.T) {
	t.Parallel()
	s := testenv.Deploy(t, "SHELFRANK_RATE_LIMIT=3/1200ms")
	s.Run("migrate")
	one, two := s.ReadyAPI(), s.ReadyAPI()
	var refusal testenv.Exchange
	for refusal.Status != http.StatusTooManyRequests && !t.Failed() {
		refusal = one.Get(product+"1", "")
	}
	wait, _ := strconv.Atoi(refusal.Header.Get("Retry-After"))
	if wait < 1 || wait > 2 || refusal.Header.Get("RateLimit-Remaining") != "0" {
		t.Fatalf("the refusal has %v", refusal.Header)
	}
	due := time.Now().Add(time.Duration(wait) * time.Second)
	time.Sleep(time.Until(due))
	if got := two.Get(product+"1", "").Status; got == http.StatusTooManyRequests {
		t.Error("the retry was refused")
	}
}

func TestKeysOverTwoReplicas(t *testing.T) {
	t.Parallel()
	s := testenv.Deploy(t, "SHELFRANK_LOG_LEVEL=debug")
	one, two := s.Start("api"), s.Start("api")
	if live, ready, keyed := one.Get("/healthz", ""), one.Get("/readyz", ""), one.Get("/api/v1/rooms", "some-key"); live.Status != 200 || ready.Status != 503 || keyed.Status != 503 {
		t.Errorf("before the schema exists: got %d, %d and %d, want 200, 503 and 503", live.Status, ready.Status, keyed.Status)
	}
	s.Run("migrate")
	created := s.Run("keys", "create", "--scope", "read", "--name", "storefront", "--expires", "90d", "--format", "json")
	id, key := gjson.Get(created, "id").Str, gjson.Get(created, "key").Str
	for _, p := range []*testenv.Process{one, two} {
		p.Await("/readyz", "", http.StatusOK)
		p.Await("/api/v1/rooms", key, http.StatusOK)
	}

	s.Run("keys", "revoke", id)
	one.Await("/api/v1/rooms", key, http.StatusUnauthorized)
	two.Await("/api/v1/rooms", key, http.StatusUnauthorized)
	list := s.Run("keys", "list")
	if !regexp.MustCompile(id + ` +read +revoked .* storefront`).MatchString(list) {
		t.Errorf("keys list prints\n%s", list)
	}

	lookups := func() (total int) {
		for _, found := range regexp.MustCompile(`key_lookups_total\{source="postgres"\} (\d+)`).FindAllStringSubmatch(one.Metrics()+two.Metrics(), -1) {
			count, _ := strconv.Atoi(found[1])
			total += count
		}
		return total
	}
	// A replica may learn of the revocation's version only during the first round, and then looks again.
	round := 0
	testenv.Eventually(t, "1,000 requests with one unknown key make one lookup", func() bool {
		round++
		before := lookups()
		for i := range 1000 {
			if got := []*testenv.Process{one, two}[i%2].Get("/api/v1/rooms", "never-issued-"+strconv.Itoa(round)).Status; got != http.StatusUnauthorized {
				t.Fatalf("an unknown key got %d", got)
			}
		}
		return lookups()-before == 1
	})
	if told := list + one.Log() + two.Log(); strings.Contains(told, key) || strings.Contains(told, "some-key") {
		t.Errorf("a secret was printed:\n%s", told)
	}
}

func TestWrongUsageExitsWith2(t *testing.T) {
	t.Parallel()
	s := testenv.Deploy(t)
	for _, args := range [][]string{
		{"api", "--admin-key", "short"}, {"api", "--rate-limit", "600"},
		{"keys", "create", "--scope", "root"}, {"keys", "create", "--scope", "read", "--expires", "2001-01-01T00:00:00Z"},
	} {
		out, err := s.Command(args...).CombinedOutput()
		if exit, _ := errors.AsType[*exec.ExitError](err); exit == nil || exit.ExitCode() != 2 {
			t.Errorf("%v: %v\n%s", args, err, out)
		}
	}
}

func TestEventStreamOutlastsTimeoutsAndEndsOnSIGTERM(t *testing.T) {
	const admin = "an-admin-key-for-tests"
	t.Parallel()
	s := testenv.Deploy(t, "SHELFRANK_ADMIN_KEY="+admin, "SHELFRANK_ROOM_HEARTBEAT=5500ms") // later than the read timeout
	s.Run("migrate")
	p := s.ReadyAPI()
	testenv.Send(t, http.MethodPut, p.URL+"/api/v1/rooms/sale", admin, `{"capacity":1,"paused":true}`)
	joined := testenv.Send(t, http.MethodPost, p.URL+"/api/v1/rooms/sale/tickets", "", "")
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, p.URL+"/api/v1/rooms/sale/tickets/"+gjson.Get(joined.Body, "data.ticket").Str+"/events", nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()

	lines := bufio.NewScanner(response.Body)
	for lines.Text() != ": heartbeat" {
		if !lines.Scan() {
			t.Fatalf("the stream ended early: %v", lines.Err())
		}
	}
	p.Terminate()
	if _, err := io.ReadAll(response.Body); err != nil {
		t.Errorf("the stream was cut off, not ended: %v", err)
	}
}
