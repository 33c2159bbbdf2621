package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-chi/httprate"
	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

// The limit is never reached, so every decision has to be counted in Redis.
var generous = ratelimit.Rate{Limit: 100_000_000, Window: time.Minute}

type contender struct {
	name  string
	allow func(caller string) (bool, error)
}

func (b *bench) contenders(ctx context.Context) []contender {
	ours := ratelimit.New(b.redis, b.name+":")
	gcra := redis_rate.NewLimiter(b.redis)
	windows := httprate.NewRateLimiter(generous.Limit, generous.Window, httprate.WithLimitCounter(&windowCounter{b.redis, b.name}))
	request := httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
	return []contender{
		{"shelfrank", func(caller string) (bool, error) {
			return ours.Allow(ratelimit.Bucket{Route: "page", Caller: caller}, generous).Allowed, nil
		}},
		{"redis_rate", func(caller string) (bool, error) {
			result, err := gcra.Allow(ctx, b.name+":"+caller, redis_rate.PerMinute(generous.Limit))
			return err == nil && result.Allowed == 1, err
		}},
		{"httprate, on a stand-in for httprate-redis", func(caller string) (bool, error) {
			return !windows.OnLimit(httptest.NewRecorder(), request, caller), nil
		}},
	}
}

func (b *bench) limiters(ctx context.Context, table io.Writer) error {
	contenders := b.contenders(ctx)
	fmt.Fprintf(table, "%d CALLERS FROM\tLIMITER\tDECISIONS/S (MEDIAN)\tRANGE\tSHELFRANK'S RATIO (MEDIAN)\tRANGE\n", callers)
	for _, addresses := range []int{1, 10_000} {
		rates := make([][]float64, len(contenders))
		ratios := make([][]float64, len(contenders))
		for round := range b.rounds {
			for i, c := range contenders {
				rate, err := b.decisionsPerSecond(ctx, c, addresses)
				if err != nil {
					return fmt.Errorf("%s: %w", c.name, err)
				}
				rates[i] = append(rates[i], rate)
				ratios[i] = append(ratios[i], rates[0][round]/rate)
			}
		}
		for i, c := range contenders {
			fmt.Fprintf(table, "%d addresses\t%s\t%.0f\t%.0f to %.0f\t%.1fx\t%.1f to %.1f\n", addresses, c.name,
				report.Quantile(rates[i], 0.5), report.Quantile(rates[i], 0), report.Quantile(rates[i], 1),
				report.Quantile(ratios[i], 0.5), report.Quantile(ratios[i], 0), report.Quantile(ratios[i], 1))
		}
	}
	if total("shelfrank_ratelimit_local_decisions_total") > 0 {
		return errors.New("shelfrank decided some requests without Redis, so its figures do not count")
	}
	return nil
}

func (b *bench) decisionsPerSecond(ctx context.Context, c contender, addresses int) (float64, error) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, b.span)
	defer cancel()
	var decided atomic.Int64
	var group errgroup.Group
	for range callers {
		group.Go(func() error {
			for ctx.Err() == nil {
				if allowed, err := c.allow(strconv.Itoa(rand.IntN(addresses))); !allowed {
					return errors.Join(errors.New("a request was refused"), err)
				}
				decided.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(decided.Load()) / time.Since(started).Seconds(), err
}

// windowCounter stands in for go-chi/httprate-redis: it gives httprate its two
// window counts from Redis, with one round trip to read and one to add.
type windowCounter struct {
	redis  *redis.Client
	prefix string
}

func (*windowCounter) Config(int, time.Duration) {}

func (c *windowCounter) name(key string, window time.Time) string {
	return c.prefix + ":httprate:" + key + ":" + strconv.FormatInt(window.Unix(), 10)
}

func (c *windowCounter) Increment(key string, window time.Time) error {
	return c.IncrementBy(key, window, 1)
}

func (c *windowCounter) IncrementBy(key string, window time.Time, amount int) error {
	ctx, pipe := context.Background(), c.redis.Pipeline()
	pipe.IncrBy(ctx, c.name(key, window), int64(amount))
	pipe.Expire(ctx, c.name(key, window), 2*generous.Window)
	_, err := pipe.Exec(ctx)
	return err
}

func (c *windowCounter) Get(key string, current, previous time.Time) (int, int, error) {
	values, err := c.redis.MGet(context.Background(), c.name(key, current), c.name(key, previous)).Result()
	var counts [2]int
	for i, value := range values {
		text, _ := value.(string)
		counts[i], _ = strconv.Atoi(text) // a missing count is 0
	}
	return counts[0], counts[1], err
}
