// Command frontdoor measures the rate limiter beside two libraries, and key
// checks with and without their cache. It works in a schema and under a Redis
// prefix of its own, on the servers in SHELFRANK_DATABASE_URL and SHELFRANK_REDIS_URL.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
)

const callers = 64

type bench struct {
	span   time.Duration
	rounds int
	flood  int
	name   string // of the schema, and the start of every Redis key
	redis  *redis.Client
}

func main() {
	b := bench{name: "frontdoor_" + strings.ToLower(rand.Text()[:8])}
	flag.DurationVar(&b.span, "span", 2*time.Second, "how long each limiter runs in a round")
	flag.IntVar(&b.rounds, "rounds", 5, "rounds, in which the limiters take turns")
	flag.IntVar(&b.flood, "flood", 50_000, "requests in a flood of bad keys")
	flag.Parse()
	if err := b.run(); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	options, err := redis.ParseURL(os.Getenv("SHELFRANK_REDIS_URL"))
	if err != nil || os.Getenv("SHELFRANK_DATABASE_URL") == "" {
		return errors.New("set SHELFRANK_DATABASE_URL and SHELFRANK_REDIS_URL")
	}
	if b.span <= 0 || b.rounds < 1 || b.flood < 1 {
		return errors.New("-span, -rounds and -flood must be above 0")
	}
	options.PoolSize = callers // no baseline waits for a connection
	options.ContextTimeoutEnabled = true
	b.redis = redis.NewClient(options)
	defer func() { _ = b.redis.Close() }()

	for _, part := range []func(context.Context, io.Writer) error{b.limiters, b.keyChecks} {
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
		if err := errors.Join(part(ctx, table), table.Flush()); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

// total adds up a counter of this process.
func total(name string) (sum float64) {
	families, _ := prometheus.DefaultGatherer.Gather()
	for _, family := range families {
		if family.GetName() == name {
			for _, metric := range family.GetMetric() {
				sum += metric.GetCounter().GetValue()
			}
		}
	}
	return sum
}
