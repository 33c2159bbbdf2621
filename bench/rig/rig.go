// Package rig runs the servers, and shops on them. A shop is the real binary's roles with a database,
// a topic and a namespace of its own.
package rig

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/shelfrank/shelfrank/internal/devstack"
)

// Rig is one set of servers, with their default durability. Use it from one goroutine.
type Rig struct {
	Stack    *devstack.Stack
	Temporal client.Client
	// Profiles is the folder that Shop.Profile writes to. Without it nothing is profiled.
	Profiles string

	postgres *pgxpool.Pool
	redis    *redis.Client
	kafka    *kgo.Client
	names    int
}

// Open starts the servers in dir. Of an earlier run, only the databases made by Keep remain.
func Open(ctx context.Context, dir, binary string) (_ *Rig, err error) {
	stack, err := devstack.Open(ctx, devstack.Config{Dir: filepath.Join(dir, "bench-servers"), Binary: binary, FreePorts: true, Progress: os.Stderr})
	if err != nil {
		return nil, err
	}
	r := &Rig{Stack: stack}
	for _, pattern := range []string{"kafka", "redis/*", "temporal.db*", "logs/*"} {
		leftovers, _ := filepath.Glob(filepath.Join(stack.Dir, pattern)) // the patterns are well formed
		for _, path := range leftovers {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	if err == nil {
		err = r.start(ctx)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Rig) start(ctx context.Context) (err error) {
	if err := r.Stack.Start(ctx); err != nil {
		return err
	}
	r.redis = redis.NewClient(&redis.Options{Addr: r.Stack.Redis.Addr, PoolSize: connections, ContextTimeoutEnabled: true})
	if r.kafka, err = kgo.NewClient(kgo.SeedBrokers(r.Stack.Kafka.Addr), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0)); err != nil {
		return err
	}
	quiet := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	if r.Temporal, err = client.DialContext(ctx, client.Options{HostPort: r.Stack.Temporal.Addr, Logger: quiet}); err != nil {
		return err
	}
	if r.postgres, err = pgxpool.New(ctx, r.Stack.DatabaseURL); err != nil {
		return err
	}
	rows, _ := r.postgres.Query(ctx, `select datname from pg_database where starts_with(datname, $1)`, passingPrefix)
	leftovers, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, name := range leftovers {
		err = errors.Join(err, r.dropDatabase(ctx, name))
	}
	return err
}

// Close stops the servers.
func (r *Rig) Close() {
	if r.postgres != nil {
		r.postgres.Close()
	}
	if r.Temporal != nil {
		r.Temporal.Close()
	}
	if r.kafka != nil {
		r.kafka.Close()
	}
	if r.redis != nil {
		_ = r.redis.Close()
	}
	r.Stack.Close()
}

// passingPrefix starts the name of everything that lasts no longer than a scenario.
const passingPrefix = "run_"

func (r *Rig) newName() string {
	r.names++
	return fmt.Sprintf("%s%03d", passingPrefix, r.names)
}

// tidy runs a clean-up whose failure spoils no figure, and which the next Open makes up for.
func tidy(what string, clean func(context.Context) error) {
	if err := clean(context.Background()); err != nil {
		slog.Warn("could not clean up", "what", what, "cause", err)
	}
}
