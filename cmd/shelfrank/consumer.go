package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/consumer"
	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/records"
	"github.com/shelfrank/shelfrank/internal/registry"
)

type consumerCmd struct {
	SessionTimeout time.Duration `name:"kafka-session-timeout" env:"SHELFRANK_KAFKA_SESSION_TIMEOUT" placeholder:"DURATION" group:"Kafka" help:"How long the partitions of a dead consumer wait for another. If not set, 6s, or more if the brokers require it."`

	decodeSettings    `embed:""`
	opsSettings       `embed:""`
	shopSettings      `embed:""`
	namespaceSettings `embed:""`
	kafkaSettings     `embed:""`
	redisSettings     `embed:""`
}

// decodeSettings say how Kafka's records are read.
type decodeSettings struct {
	CountFrom string            `env:"SHELFRANK_COUNT_FROM" placeholder:"TIME" group:"Kafka" help:"Leave out views, further signals and orders that happened before this time, where an import ends: a date or an RFC 3339 time."`
	Mappings  map[string]string `name:"kafka-mappings" env:"SHELFRANK_KAFKA_MAPPINGS" mapsep:"," placeholder:"TOPIC=MAPPING,..." group:"Kafka" help:"A preset's name or a mapping file, for each topic that is not in shelfrank's own shape."`

	registrySettings `embed:""`
}

type registrySettings struct {
	SchemaRegistry connect.SchemaRegistry `embed:"" prefix:"schema-registry-" envprefix:"SHELFRANK_SCHEMA_REGISTRY_" group:"Schema registry"`
}

// registry returns nil if none is set.
func (s registrySettings) registry() (*registry.Registry, error) {
	client, err := s.SchemaRegistry.Client()
	if err != nil {
		return nil, usageError("%w", err)
	}
	return registry.New(client), nil
}

func (s decodeSettings) decoder(calendar ranking.Calendar, shop namespace) (d records.Decoder, err error) {
	d.Namespace = string(shop)
	if day, err := ranking.ParseDay(s.CountFrom); err == nil {
		d.CountFrom = calendar.At(day, 0)
	} else if s.CountFrom != "" {
		var readable bool
		if d.CountFrom, readable = event.ParseTime(s.CountFrom, calendar); !readable {
			return d, usageError("--count-from must be a date or a time such as %s, not %q", time.RFC3339, s.CountFrom)
		}
	}
	d.Mappings = map[string]*mapping.Mapping{}
	for topic, name := range s.Mappings {
		load := mapping.Preset
		if strings.ContainsAny(name, "./") {
			load = mapping.Load
		}
		if d.Mappings[topic], err = load(name); err != nil {
			return d, usageError("--kafka-mappings: %s: %w", topic, err)
		}
	}
	d.Registry, err = s.registry()
	return d, err
}

// checkTypes catches a misspelled event type, whose records would otherwise be skipped as somebody else's.
// It waits for the database only if a mapping gives a type that is not built in.
func checkTypes(ctx context.Context, l *ledger.Ledger, mappings map[string]*mapping.Mapping) error {
	for topic, m := range mappings {
		if m.CheckTypes(new(event.Shop)) == nil {
			continue
		}
		if err := l.Await(ctx); err != nil {
			return err
		}
		shop, err := l.Definitions(ctx)
		if err != nil {
			return err
		}
		if err := m.CheckTypes(&shop.Shop); err != nil {
			return usageError("--kafka-mappings: %s: %w", topic, err)
		}
	}
	return nil
}

func (*consumerCmd) Help() string {
	return `Any number may run; they share the partitions. A new shop starts at the oldest record that Kafka has.

	shelfrank consumer --kafka-brokers kafka-1:9092,kafka-2:9092 --timezone Europe/London
	shelfrank consumer --kafka-topics tracking,outbox.event.order --kafka-mappings tracking=segment,outbox.event.order=./orders.yaml`
}

// Validate catches a misspelled topic, whose records would otherwise be read without their mapping.
func (c *consumerCmd) Validate() error {
	if c.SessionTimeout != 0 && (c.SessionTimeout < 3*time.Second || c.SessionTimeout > time.Hour) {
		return fmt.Errorf("--kafka-session-timeout must be between 3s and 1h, not %s", c.SessionTimeout)
	}
	for topic := range c.Mappings {
		if !slices.Contains(c.Kafka.Topics, topic) {
			return fmt.Errorf("--kafka-mappings names the topic %q, which is not in --kafka-topics", topic)
		}
	}
	return nil
}

func (c *consumerCmd) Run(ctx context.Context) error {
	l, pool, err := c.newLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	decoder, err := c.decoder(l.Calendar, c.Namespace)
	if err != nil {
		return err
	}
	if err := checkTypes(ctx, l, decoder.Mappings); err != nil && ctx.Err() == nil {
		return err
	}
	kafka, err := c.Kafka.Options()
	if err != nil {
		return usageError("%w", err)
	}
	rdb, err := c.Redis.Client()
	if err != nil {
		return usageError("%w", err)
	}
	defer func() { _ = rdb.Close() }()
	return runRole(ctx, c.OpsAddr, l, &consumer.Consumer{
		Ledger: l, Live: live.New(rdb, c.Namespace.redisPrefix()), Decoder: decoder,
		Kafka: kafka, Topics: c.Kafka.Topics, Group: c.Namespace.names().Name("shelfrank"), SessionTimeout: c.SessionTimeout,
	})
}
