package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/shelfrank/shelfrank/api"
	"github.com/shelfrank/shelfrank/api/dashboard"
	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/api/replica"
	"github.com/shelfrank/shelfrank/api/rooms"
	"github.com/shelfrank/shelfrank/internal/keys"
	"github.com/shelfrank/shelfrank/internal/ops"
)

type apiCmd struct {
	HTTPAddr          string `env:"SHELFRANK_HTTP_ADDR" default:":8080" placeholder:"HOST:PORT" help:"Where to serve the API."`
	opsSettings       `embed:""`
	shopSettings      `embed:""`
	namespaceSettings `embed:""`
	depthSettings     `embed:""`
	Rankings          rankings.Settings      `embed:"" group:"Access"`
	Access            api.Settings           `embed:"" group:"Access"`
	Keys              keys.Settings          `embed:"" group:"Keys"`
	Ingest            replica.IngestSettings `embed:""`
	Rooms             rooms.Settings         `embed:""`
	Dashboard         dashboard.Settings     `embed:"" group:"Dashboard"`
	redisSettings     `embed:""`
	kafkaSettings     `embed:""`
}

func (*apiCmd) Help() string {
	return `Any number may run. Each starts before its dependencies do, and drains on SIGTERM.

	shelfrank api --http-addr :8080 --trusted-proxies 10.0.0.0/8 --cors-origins https://shop.example`
}

func (c *apiCmd) Run(ctx context.Context) error {
	if err := c.Keys.Check(); err != nil {
		return usageError("%w", err)
	}
	shop, pool, err := c.newLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	// Keys have a pool of their own, so that slow boards cannot delay a revocation.
	keysPool, err := c.pool(ctx)
	if err != nil {
		return err
	}
	defer keysPool.Close()
	rdb, err := c.Redis.Client()
	if err != nil {
		return usageError("%w", err)
	}
	defer func() { _ = rdb.Close() }()

	served, err := replica.New(replica.Config{
		Ledger: shop, KeysPool: keysPool, Redis: rdb, Kafka: c.Kafka,
		Namespace: c.Namespace.names(), RedisPrefix: c.Namespace.redisPrefix(), Depth: int(c.Depth),
		Access: c.Access, Keys: c.Keys, Rankings: c.Rankings, Ingest: c.Ingest, Rooms: c.Rooms, Dashboard: c.Dashboard,
	})
	if err != nil {
		return usageError("%w", err)
	}
	defer served.Close()
	prometheus.MustRegister(served.Metrics())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.HTTPAddr)
	if err != nil {
		return fmt.Errorf("%w (choose another address with --http-addr)", err)
	}
	slog.InfoContext(ctx, "serving the API", "addr", listener.Addr().String())
	return served.Serve(ctx, listener, func(ctx context.Context) error { return ops.Serve(ctx, c.OpsAddr, served.Ready) })
}
