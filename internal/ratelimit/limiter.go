// Package ratelimit is a sliding-window limiter that any number of replicas
// share through Redis. Concurrent requests share one round trip, and while
// Redis is away each replica limits by itself.
package ratelimit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	// redisTimeout is the longest that a silent Redis holds requests up, once.
	redisTimeout = time.Second
	// probeInterval is the pause between tries to return to Redis.
	probeInterval = 500 * time.Millisecond
	// maxBatchBuckets keeps one script from blocking Redis for long.
	maxBatchBuckets = 512
	// With two shards, Redis decides one batch while the other's callers are answered.
	// All replicas must agree on these counts.
	singleServerShards = 2
	clusterShards      = 16
	// localBytes bounds the memory of a replica's own logs.
	localBytes = 16 << 20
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
	forgottenTotal = promauto.NewCounter(prometheus.CounterOpts{
		Name: "shelfrank_ratelimit_local_forgotten_total",
		Help: "Callers who got a fresh allowance because this replica, without Redis, had too many to remember.",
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
	client    redis.UniversalClient
	shards    []*shard
	localOnly atomic.Bool // Redis is away
}

// A shard holds some of the callers, under a hash tag of its own. It has one batch at Redis at a time.
type shard struct {
	shared sharedLogs // the logs are touched only by the one running drain
	local  *localLogs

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
	count := singleServerShards
	if _, ok := client.(*redis.ClusterClient); ok {
		count = clusterShards
	}
	l := &Limiter{client: client}
	for i := range count {
		l.shards = append(l.shards, &shard{
			shared: sharedLogs{prefix: fmt.Sprintf("%slimit:{limit%d}:", prefix, i), replica: rand.Text()},
			local:  newLocalLogs(localBytes / count),
		})
	}
	return l
}

// Allow counts one request if the bucket has room for it. A refusal is not counted.
func (l *Limiter) Allow(bucket Bucket, rate Rate) Decision {
	if rate.Off() {
		return Decision{Allowed: true}
	}
	key := counter{bucket, rate}
	s := l.shards[crc32.ChecksumIEEE([]byte(bucket.Caller))%uint32(len(l.shards))]

	s.mu.Lock()
	if n := len(s.queue); n == 0 || len(s.queue[n-1].claims) == maxBatchBuckets {
		s.queue = append(s.queue, &batch{claims: map[counter]*claim{}, done: make(chan struct{})})
	}
	b := s.queue[len(s.queue)-1]
	c := b.claims[key]
	if c == nil {
		c = &claim{counter: key}
		b.claims[key] = c
	}
	c.wanted++
	place := c.wanted
	if !s.draining {
		s.draining = true
		go l.drain(s)
	}
	s.mu.Unlock()

	<-b.done
	return Decision{Allowed: place <= c.room, Rate: rate, Remaining: max(c.room-place, 0), Reset: c.reset}
}

// drain decides batches one at a time until none waits. A single request is thus
// sent at once, and batches grow with the load.
func (l *Limiter) drain(s *shard) {
	for {
		runtime.Gosched() // requests that are ready to run join this batch, and save their own round trip
		s.mu.Lock()
		if len(s.queue) == 0 {
			s.draining = false
			s.mu.Unlock()
			return
		}
		b := s.queue[0]
		s.queue = s.queue[1:]
		s.mu.Unlock()

		l.decide(s, b)
		close(b.done)
	}
}

func (l *Limiter) decide(s *shard, b *batch) {
	if !l.localOnly.Load() {
		if err := s.shared.decide(l.client, b.claims); err != nil && l.localOnly.CompareAndSwap(false, true) {
			noteRedisFailure(err)
			localGauge.Set(1)
			go l.awaitRedis()
		}
	}

	now := time.Now()
	var wanted, granted int
	for _, c := range b.claims {
		// The local logs follow Redis's decisions too, so that losing Redis
		// does not hand every caller a fresh allowance.
		if forgotten := s.local.settle(c, now); forgotten > 0 {
			forgottenTotal.Add(float64(forgotten))
			forgettingTrouble.Note(context.Background(), fmt.Errorf("too many callers to limit without Redis: %d got a fresh allowance", forgotten))
		}
		if !c.decided {
			localTotal.Add(float64(c.wanted))
		}
		wanted += c.wanted
		granted += c.granted()
	}
	allowedTotal.Add(float64(granted))
	refusedTotal.Add(float64(wanted - granted))
}

var (
	sharingTrouble = ops.Trouble{Task: "share rate limits"}
	// forgettingTrouble is only advice, since sharingTrouble already makes the deployment unhealthy.
	forgettingTrouble = ops.Trouble{Task: "remember callers without Redis", ForgetAfter: time.Minute, Severity: ops.Advice}
)

func noteRedisFailure(err error) {
	sharingTrouble.Note(context.Background(), fmt.Errorf("this replica limits by itself until Redis answers: %w", err))
}

// awaitRedis tries Redis in the background, so that no request waits for it.
func (l *Limiter) awaitRedis() {
	for range time.Tick(probeInterval) {
		switch err := l.writable(); {
		case errors.Is(err, redis.ErrClosed):
			sharingTrouble.Forget()
			return
		case err != nil:
			noteRedisFailure(err)
		default:
			sharingTrouble.Note(context.Background(), nil)
			localGauge.Set(0)
			l.localOnly.Store(false)
			return
		}
	}
}

// writable reports whether every shard takes writes. PING would also succeed
// on a server that is read-only or out of memory.
func (l *Limiter) writable() error {
	ctx, cancel := context.WithTimeout(context.Background(), redisTimeout)
	defer cancel()
	for _, s := range l.shards {
		if err := l.client.Set(ctx, s.shared.prefix+"probe", "", time.Second).Err(); err != nil {
			return err
		}
	}
	return nil
}
