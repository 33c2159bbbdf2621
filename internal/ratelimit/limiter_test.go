package ratelimit

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

var (
	shopper    = Bucket{Route: "GET /products/{id}", Caller: "192.0.2.1"}
	tenAMinute = Rate{Limit: 10, Window: time.Minute}
	tenAnHour  = Rate{Limit: 10, Window: time.Hour}
)

// passed sends requests all at once, spread over the replicas.
func passed(requests int, bucket Bucket, rate Rate, replicas ...*Limiter) int {
	var count atomic.Int64
	var group sync.WaitGroup
	for i := range requests {
		group.Go(func() {
			if replicas[i%len(replicas)].Allow(bucket, rate).Allowed {
				count.Add(1)
			}
		})
	}
	group.Wait()
	return int(count.Load())
}

// logsOf is a pattern for the Redis keys of the limiter's logs.
func logsOf(l *Limiter) string {
	return strings.Replace(l.shards[0].shared.prefix, "{limit0}", "*", 1) + "GET*"
}

// elapse stands in for waiting: it moves every entry of the limiter's logs into the past.
func elapse(t *testing.T, l *Limiter, d time.Duration) {
	t.Helper()
	rdb, ctx := l.client, t.Context()
	for _, log := range rdb.Keys(ctx, logsOf(l)).Val() {
		for i, entry := range rdb.LRange(ctx, log, 0, -1).Val() {
			packed := []byte(entry)
			at := math.Float64frombits(binary.LittleEndian.Uint64(packed))
			binary.LittleEndian.PutUint64(packed, math.Float64bits(at-float64(d.Microseconds())))
			if err := rdb.LSet(ctx, log, int64(i), packed).Err(); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// newRedis never looks silent to a limiter, which would then limit by itself.
func newRedis(t *testing.T) redis.UniversalClient { return testenv.WithoutDeadlines(testenv.Redis(t)) }

func TestReplicasShareOneLimit(t *testing.T) {
	prefix := testenv.Namespace(t)
	one, two := New(newRedis(t), prefix), New(newRedis(t), prefix)
	if got := passed(100, shopper, tenAnHour, one, two); got != 10 {
		t.Errorf("%d passed, want 10", got)
	}
	for _, other := range []Bucket{{shopper.Route, "192.0.2.2"}, {"GET /ranks", shopper.Caller}} {
		if got := passed(20, other, tenAnHour, one, two); got != 10 {
			t.Errorf("%d passed in %v, want 10", got, other)
		}
	}
}

func TestWindowSlides(t *testing.T) {
	l := New(newRedis(t), testenv.Namespace(t))
	for _, step := range []struct {
		after      time.Duration
		send, want int
	}{
		{0, 4, 4},
		{30 * time.Minute, 10, 6},
		{29 * time.Minute, 10, 0},
		{2 * time.Minute, 10, 4},
		{30 * time.Minute, 10, 6},
	} {
		elapse(t, l, step.after)
		if got := passed(step.send, shopper, tenAnHour, l); got != step.want {
			t.Fatalf("%+v: %d passed", step, got)
		}
	}
}

func TestRefusalsAreNotCounted(t *testing.T) {
	l := New(newRedis(t), testenv.Namespace(t))
	for hour := range 3 {
		got := 0
		for range 12 {
			got += passed(1, shopper, tenAnHour, l)
			elapse(t, l, 5*time.Minute)
		}
		if got != 10 {
			t.Errorf("hour %d: %d of a steady 12 passed, want 10", hour, got)
		}
	}
}

func TestRetryAfterIsTruthful(t *testing.T) {
	l := New(newRedis(t), testenv.Namespace(t))
	handler := l.Middleware(
		func(*http.Request) (Bucket, Rate) { return shopper, tenAMinute },
		func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) },
	)(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	send := func() *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		r.Header.Set("Authorization", "Bearer key")
		handler.ServeHTTP(w, r)
		return w
	}

	if got := send().Header().Get("RateLimit-Remaining"); got != "9" {
		t.Errorf("the first request leaves %q, want 9", got)
	}
	elapse(t, l, 20*time.Second)
	passed(9, shopper, tenAMinute, l)
	refusal := send()
	wait, _ := strconv.Atoi(refusal.Header().Get("Retry-After"))
	if refusal.Code != http.StatusTooManyRequests || wait < 20 || wait > 40 {
		t.Fatalf("got %d with Retry-After %d, want 429 with just under 40", refusal.Code, wait)
	}
	elapse(t, l, time.Duration(wait)*time.Second)
	if got := send().Code; got != http.StatusOK {
		t.Errorf("the retry got %d", got)
	}

	header := http.Header{}
	Decision{Rate: tenAMinute, Reset: 1200 * time.Millisecond}.SetHeaders(header)
	if got := header.Get("Retry-After"); got != "2" {
		t.Errorf("1.2 s until there is room gives Retry-After %q, want 2", got)
	}
}

func TestResentScriptCountsOnce(t *testing.T) {
	rdb := newRedis(t)
	rdb.AddHook(testenv.RedisHook(func(next redis.ProcessHook) redis.ProcessHook {
		return func(ctx context.Context, cmd redis.Cmder) error {
			if cmd.Name() == "evalsha" || cmd.Name() == "eval" {
				_ = next(ctx, cmd) // this answer is lost
			}
			return next(ctx, cmd)
		}
	}))
	l := New(rdb, testenv.Namespace(t))
	for i := range 11 {
		if d := l.Allow(shopper, tenAnHour); d.Allowed != (i < 10) || d.Remaining != max(9-i, 0) || d.Reset < 50*time.Minute {
			t.Fatalf("request %d: %+v", i, d)
		}
	}
	if l.localOnly.Load() {
		t.Error("Redis did not decide")
	}
}

func TestLimitsAloneWhileRedisIsAway(t *testing.T) {
	var away atomic.Bool
	rdb, prefix := newRedis(t), testenv.Namespace(t)
	rdb.AddHook(testenv.RedisHook(func(next redis.ProcessHook) redis.ProcessHook {
		return func(ctx context.Context, cmd redis.Cmder) error {
			if away.Load() {
				return io.EOF
			}
			return next(ctx, cmd)
		}
	}))
	l := New(rdb, prefix)
	passed(4, shopper, tenAnHour, l)

	away.Store(true)
	if got := passed(50, shopper, tenAnHour, l); got != 6 {
		t.Errorf("%d passed without Redis, want the 6 that were left", got)
	}
	if testutil.ToFloat64(localGauge) != 1 {
		t.Error("the metric does not say that the replica limits by itself")
	}

	away.Store(false)
	testenv.Eventually(t, "the return to Redis", func() bool {
		return !l.localOnly.Load() && testutil.ToFloat64(localGauge) == 0
	})
	newcomer := Bucket{shopper.Route, "192.0.2.9"}
	if got := passed(40, newcomer, tenAnHour, l, New(newRedis(t), prefix)); got != 10 {
		t.Errorf("%d passed after Redis came back, want 10", got)
	}
}

func TestHighLimitIsExactInASmallLog(t *testing.T) {
	rdb := newRedis(t)
	l := New(rdb, testenv.Namespace(t))
	rate := Rate{Limit: 2000, Window: 24 * time.Hour}
	got := 0
	for range 50 {
		got += passed(50, shopper, rate, l)
	}
	if got != rate.Limit {
		t.Errorf("%d passed, want %d", got, rate.Limit)
	}
	log := rdb.Keys(t.Context(), logsOf(l)).Val()[0]
	if length := rdb.LLen(t.Context(), log).Val(); length > 2 {
		t.Errorf("the log has %d entries, want requests of one grain in one", length)
	}
	if ttl := rdb.PTTL(t.Context(), log).Val(); ttl <= 0 {
		t.Errorf("the log does not expire: %v", ttl)
	}
}
