// Package ratelimit is a sliding-window limiter that any number of replicas
// share through Redis. Concurrent requests share one round trip, and while
// Redis is away each replica limits by itself.
package ratelimit

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"
)

const (
	// redisTimeout is the longest that a silent Redis holds requests up, once.
	redisTimeout = time.Second
	// probeInterval is the pause between tries to return to Redis.
	probeInterval = 500 * time.Millisecond
	// maxBatchBuckets keeps one script from blocking Redis for long.
	maxBatchBuckets = 512
)

var (
	decisions = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "shelfrank_ratelimit_decisions_total",
		Help: "Requests that the limiter decided, by result.",
	}, []string{"result"})
	allowedTotal = decisions.WithLabelValues("allowed")
	refusedTotal = decisions.WithLabelValues("refused")
	localTotal   = promauto.NewCounter(prometheus.CounterOpts{
		Name: "shelfrank_ratelimit_local_decisions_total",
		Help: "Requests that this replica decided by itself, without Redis.",
	})
	localGauge = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "shelfrank_ratelimit_local",
		Help: "1 while this replica cannot reach Redis and limits by itself.",
	})
)

// Bucket names what is counted: one caller's use of one route.
type Bucket struct {
	Route  string
	Caller string
}

// Decision is the answer to one request.
type Decision struct {
	Allowed   bool
	Rate      Rate
	Remaining int
	// Reset is the time until the oldest counted request leaves the window.
	// After a refusal, that is when there is room again.
	Reset time.Duration
}

// Limiter decides requests. It is safe for concurrent use and needs no closing.
type Limiter struct {
	shared *sharedLogs
	local  *localLogs // touched only by the one running drain
	alone  atomic.Bool
	// probeAfter is when to try Redis again, in Unix nanoseconds.
	probeAfter atomic.Int64

	mu       sync.Mutex
	queue    []*batch
	draining bool
}

// A batch is the requests that arrived during one round trip.
type batch struct {
	claims map[counter]*claim
	done   chan struct{}
}

// A counter is a bucket at one rate. A changed rate counts afresh, so that a
// short window never prunes the log of a long one.
type counter struct {
	Bucket
	Rate
}

// A claim is all the requests of a batch for one counter, and their answer.
type claim struct {
	counter
	wanted  int
	decided bool
	room    int // how many the window could take before this claim
	reset   time.Duration
}

func (c *claim) granted() int { return min(c.wanted, c.room) }

// New returns a limiter whose Redis keys start with prefix. The client should
// have ContextTimeoutEnabled, or a frozen Redis is noticed only at its ReadTimeout.
func New(client redis.UniversalClient, prefix string) *Limiter {
	return &Limiter{shared: newSharedLogs(client, prefix), local: newLocalLogs()}
}

// Allow counts one request if the bucket has room for it. A refusal is not counted.
func (l *Limiter) Allow(bucket Bucket, rate Rate) Decision {
	if rate.Off() {
		return Decision{Allowed: true}
	}
	key := counter{bucket, rate}

	l.mu.Lock()
	if n := len(l.queue); n == 0 || len(l.queue[n-1].claims) == maxBatchBuckets {
		l.queue = append(l.queue, &batch{claims: map[counter]*claim{}, done: make(chan struct{})})
	}
	b := l.queue[len(l.queue)-1]
	c := b.claims[key]
	if c == nil {
		c = &claim{counter: key}
		b.claims[key] = c
	}
	c.wanted++
	place := c.wanted
	if !l.draining {
		l.draining = true
		go l.drain()
	}
	l.mu.Unlock()

	<-b.done
	return Decision{Allowed: place <= c.room, Rate: rate, Remaining: max(c.room-place, 0), Reset: c.reset}
}

// drain decides batches one at a time until none waits. A lone request is thus
// sent at once, and batches grow with the load.
func (l *Limiter) drain() {
	for {
		l.mu.Lock()
		if len(l.queue) == 0 {
			l.draining = false
			l.mu.Unlock()
			return
		}
		b := l.queue[0]
		l.queue = l.queue[1:]
		l.mu.Unlock()

		l.decide(b)
		close(b.done)
	}
}

func (l *Limiter) decide(b *batch) {
	if l.alone.Load() {
		l.probe()
	} else if err := l.askRedis(b); err != nil {
		slog.Warn("rate limits are kept by this replica alone until Redis answers", "error", err)
		l.probeAfter.Store(time.Now().Add(probeInterval).UnixNano())
		localGauge.Set(1)
		l.alone.Store(true)
	}

	now := time.Now()
	var wanted, granted int
	for _, c := range b.claims {
		// The local logs follow Redis's decisions too, so that losing Redis
		// does not hand every caller a fresh allowance.
		l.local.settle(c, now)
		if !c.decided {
			localTotal.Add(float64(c.wanted))
		}
		wanted += c.wanted
		granted += c.granted()
	}
	allowedTotal.Add(float64(granted))
	refusedTotal.Add(float64(wanted - granted))
}

func (l *Limiter) askRedis(b *batch) error {
	ctx, cancel := context.WithTimeout(context.Background(), redisTimeout)
	defer cancel()
	return l.shared.decide(ctx, b.claims)
}

// probe tries Redis in the background, so that no request waits for it.
func (l *Limiter) probe() {
	now := time.Now()
	if now.UnixNano() < l.probeAfter.Load() {
		return
	}
	l.probeAfter.Store(now.Add(probeInterval).UnixNano())
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), redisTimeout)
		defer cancel()
		if l.shared.writable(ctx) == nil && l.alone.CompareAndSwap(true, false) {
			localGauge.Set(0)
			slog.Info("rate limits are shared through Redis again")
		}
	}()
}
