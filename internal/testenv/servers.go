// Package testenv gives tests real servers to work against. `make test` starts PostgreSQL, Redis and
// Temporal once for the whole run; each test gets a database and a namespace of its own, so tests can
// run in parallel.
package testenv

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kfake"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// Postgres returns the URL of a new, empty database that is dropped when the test ends.
func Postgres(t testing.TB) string {
	t.Helper()
	server := setting(t, "SHELFRANK_TEST_DATABASE_URL")
	database, err := url.Parse(server)
	if err != nil {
		t.Fatalf("read SHELFRANK_TEST_DATABASE_URL: %v", err)
	}
	name := uniqueName()
	administer(t, server, "CREATE DATABASE "+name)
	t.Cleanup(func() { administer(t, server, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
	database.Path = "/" + name
	return database.String()
}

// administer does not use t.Context, which has ended by the time cleanups run.
func administer(t testing.TB, server, statement string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatalf("connect to PostgreSQL: %v", err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
}

// RedisURL returns the URL of the Redis server that all tests share. Keep keys apart with [Namespace].
func RedisURL(t testing.TB) string {
	t.Helper()
	return setting(t, "SHELFRANK_TEST_REDIS_URL")
}

// Redis returns a client of the server at [RedisURL] that is closed when the test ends.
func Redis(t testing.TB) redis.UniversalClient {
	t.Helper()
	options, err := redis.ParseURL(RedisURL(t))
	if err != nil {
		t.Fatalf("read SHELFRANK_TEST_REDIS_URL: %v", err)
	}
	options.ContextTimeoutEnabled = true
	rdb := redis.NewClient(options)
	t.Cleanup(func() { _ = rdb.Close() })
	return rdb
}

// Namespace returns a new value for SHELFRANK_NAMESPACE. Redis keys that contain it are removed when the
// test ends.
func Namespace(t testing.TB) string {
	t.Helper()
	namespace, rdb := uniqueName(), Redis(t)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		keys := rdb.Scan(ctx, 0, "*"+namespace+"*", 1000).Iterator()
		unlinks := rdb.Pipeline()
		for key := range keys.Vals(ctx) {
			unlinks.Unlink(ctx, key)
		}
		if err := keys.Err(); err != nil {
			t.Errorf("list Redis keys: %v", err)
		}
		if _, err := unlinks.Exec(ctx); err != nil {
			t.Errorf("remove Redis keys: %v", err)
		}
	})
	return namespace
}

// TemporalAddress returns the host and port of the Temporal server that all tests share. Keep task
// queues and ids apart with [Namespace].
func TemporalAddress(t testing.TB) string {
	t.Helper()
	return setting(t, "SHELFRANK_TEST_TEMPORAL_ADDRESS")
}

// Temporal returns a client of the server at [TemporalAddress] that is closed when the test ends.
func Temporal(t testing.TB) client.Client {
	t.Helper()
	temporal, err := client.DialContext(t.Context(), client.Options{
		HostPort:          TemporalAddress(t),
		Logger:            log.NewStructuredLogger(slog.New(slog.DiscardHandler)),
		ConnectionOptions: client.ConnectionOptions{GetSystemInfoTimeout: timeout},
	})
	if err != nil {
		t.Fatalf("connect to Temporal: %v", err)
	}
	t.Cleanup(temporal.Close)
	return temporal
}

// Kafka starts a broker inside the test, with three partitions in each of the two default topics, and
// returns its addresses. The options override those defaults.
func Kafka(t testing.TB, options ...kfake.Opt) []string {
	t.Helper()
	return KafkaCluster(t, options...).ListenAddrs()
}

// KafkaCluster is like [Kafka], for a test that injects faults.
func KafkaCluster(t testing.TB, options ...kfake.Opt) *kfake.Cluster {
	t.Helper()
	defaults := []kfake.Opt{kfake.NumBrokers(1), kfake.SeedTopics(3, "catalog-events", "order-events")}
	cluster, err := kfake.NewCluster(append(defaults, options...)...)
	if err != nil {
		t.Fatalf("start Kafka: %v", err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

func setting(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set: run `make test`, which starts the servers that this test needs", name)
	}
	return value
}

func uniqueName() string {
	return "test" + strings.ToLower(rand.Text()[:12])
}
