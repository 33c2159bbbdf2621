package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/consumer"
	"github.com/shelfrank/shelfrank/internal/live"
)

type consumerCmd struct {
	SessionTimeout time.Duration `name:"kafka-session-timeout" env:"SHELFRANK_KAFKA_SESSION_TIMEOUT" placeholder:"DURATION" group:"Kafka" help:"How long after a consumer dies another takes over its partitions. The default is 6s, or more if the brokers require it."`

	decodeSettings    `embed:""`
	opsSettings       `embed:""`
	shopSettings      `embed:""`
	namespaceSettings `embed:""`
	kafkaSettings     `embed:""`
	redisSettings     `embed:""`
}

func (*consumerCmd) Help() string {
	return `You can run several consumers, and they share the partitions. A new shop starts at the oldest record that Kafka has.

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
		Kafka: kafka, Topics: c.Kafka.Topics, Group: c.Namespace.consumerGroup(), SessionTimeout: c.SessionTimeout,
	})
}
