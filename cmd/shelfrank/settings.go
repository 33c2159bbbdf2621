package main

import (
	"context"
	"errors"
	"regexp"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/workflows"
)

// A command embeds the groups of settings that it needs.

type databaseSettings struct {
	DatabaseURL string `env:"SHELFRANK_DATABASE_URL" required:"" placeholder:"URL" group:"Shop" help:"PostgreSQL, as postgres://user:password@host:5432/name. For TLS, add these parameters to the URL: sslmode, sslrootcert, sslcert, sslkey."`
}

func (s databaseSettings) pool(ctx context.Context) (*pgxpool.Pool, error) {
	pool, err := postgres.Open(ctx, s.DatabaseURL)
	if err != nil {
		return nil, usageError("%w", err)
	}
	return pool, nil
}

type namespaceSettings struct {
	Namespace namespace `env:"SHELFRANK_NAMESPACE" placeholder:"NAME" group:"Shop" help:"A name for this shop, so that several shops can share servers. It prefixes Redis keys, the consumer group, the task queue, and workflow and schedule ids."`
}

type namespace string

// Validate refuses characters that are special in a Redis key or pattern.
func (n namespace) Validate() error {
	if !regexp.MustCompile(`^[\w.-]{0,64}$`).MatchString(string(n)) {
		return errors.New("may hold up to 64 letters, digits, dots, dashes and underscores")
	}
	return nil
}

func (n namespace) names() workflows.Namespace { return workflows.Namespace(n) }

func (n namespace) consumerGroup() string { return n.names().Name("shelfrank") }

// redisPrefix starts every Redis key of the shop.
func (n namespace) redisPrefix() string {
	if n == "" {
		return "shelfrank:"
	}
	return string(n) + ":shelfrank:"
}

type redisSettings struct {
	Redis connect.Redis `embed:"" prefix:"redis-" envprefix:"SHELFRANK_REDIS_" group:"Redis"`
}

type kafkaSettings struct {
	Kafka connect.Kafka `embed:"" prefix:"kafka-" envprefix:"SHELFRANK_KAFKA_" group:"Kafka"`
}

func (s kafkaSettings) kafkaClient() (*kgo.Client, error) {
	options, err := s.Kafka.Options()
	if err != nil {
		return nil, usageError("%w", err)
	}
	kafka, err := kgo.NewClient(options...)
	if err != nil {
		return nil, usageError("kafka: %w", err)
	}
	return kafka, nil
}

type temporalSettings struct {
	Temporal connect.Temporal `embed:"" prefix:"temporal-" envprefix:"SHELFRANK_TEMPORAL_" group:"Temporal"`
}

type opsSettings struct {
	OpsAddr string `env:"SHELFRANK_OPS_ADDR" default:"127.0.0.1:0" placeholder:"HOST:PORT" help:"Where to serve /metrics, /healthz, /readyz and profiles. Keep it private. The default is a free port on loopback, which is logged."`
}
