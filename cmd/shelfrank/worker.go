package main

import (
	"context"
	"time"

	"github.com/shelfrank/shelfrank/activities"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/worker"
)

type workerCmd struct {
	RunsKept          time.Duration `env:"SHELFRANK_RUNS_KEPT" default:"2160h" help:"How long the records of runs are kept; 0 for ever."`
	DeadLettersKept   time.Duration `env:"SHELFRANK_DEAD_LETTERS_KEPT" default:"0" help:"How long dead letters are kept; 0 for ever."`
	opsSettings       `embed:""`
	shopSettings      `embed:""`
	depthSettings     `embed:""`
	namespaceSettings `embed:""`
	temporalSettings  `embed:""`
	redisSettings     `embed:""`
	kafkaSettings     `embed:""`
}

func (*workerCmd) Help() string {
	return `Any number may run; they share the steps of each build. A schedule that you pause or edit stays that way.

	shelfrank worker --temporal-address temporal:7233 --timezone Europe/London
	temporal schedule trigger --schedule-id weekly-ranking --overlap-policy BufferAll`
}

func (c *workerCmd) Run(ctx context.Context) error {
	l, pool, err := c.newLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	rdb, err := c.Redis.Client()
	if err != nil {
		return usageError("%w", err)
	}
	defer func() { _ = rdb.Close() }()
	temporal, err := c.Temporal.Client()
	if err != nil {
		return usageError("%w", err)
	}
	defer temporal.Close()
	return runRole(ctx, c.OpsAddr, l, &worker.Worker{Temporal: temporal, Namespace: c.Namespace.names(), Activities: &activities.Activities{
		Ledger: l, Mirror: mirror.New(l, mirror.Overall), Live: live.New(rdb, c.Namespace.redisPrefix()), Depth: int(c.Depth),
		RunsKept: c.RunsKept, DeadLettersKept: c.DeadLettersKept, Kafka: c.Kafka,
	}})
}
