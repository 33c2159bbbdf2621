package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/api"
	"github.com/shelfrank/shelfrank/api/dashboard"
	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/api/rooms"
	"github.com/shelfrank/shelfrank/api/users"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/keys"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

type apiCmd struct {
	HTTPAddr          string `env:"SHELFRANK_HTTP_ADDR" default:":8080" placeholder:"HOST:PORT" help:"Where to serve the API."`
	opsSettings       `embed:""`
	shopSettings      `embed:""`
	namespaceSettings `embed:""`
	depthSettings     `embed:""`
	Rankings          rankings.Settings `embed:"" group:"Access"`
	Access            api.Settings      `embed:"" group:"Access"`
	Keys              keys.Settings     `embed:"" group:"Keys"`
	ingestSettings    `embed:""`
	Rooms             rooms.Settings     `embed:""`
	Dashboard         dashboard.Settings `embed:"" group:"Dashboard"`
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
	prefix := c.Namespace.redisPrefix()

	limiter := ratelimit.New(rdb, prefix)
	verifier := keys.NewVerifier(c.Keys, keys.NewStore(keysPool), rdb, prefix, limiter)
	events, err := c.ingest(shop)
	if err != nil {
		return usageError("%w", err)
	}
	defer events.Close()
	waiting := rooms.New(pool, rdb, prefix, c.Rooms)
	prometheus.MustRegister(waiting)
	copied := mirror.New(shop, mirror.Searchable)
	ranked := rankings.New(boards.New(copied, live.New(rdb, prefix), int(c.Depth)), c.Rankings)
	erasure := users.API{Ledger: shop, Rooms: waitroom.New(pool, rdb, prefix)}
	kafka, err := c.kafkaClient()
	if err != nil {
		return usageError("kafka: %w", err)
	}
	defer kafka.Close()
	c.Dashboard.PublicScores = c.Rankings.PublicScores
	page, err := dashboard.New(copied, health.Checker{
		Ledger: shop, Live: live.New(rdb, prefix), Kafka: kafka, Topics: c.Kafka.Topics, Group: c.Namespace.names().Name("shelfrank"),
	}, c.Dashboard)
	if err != nil {
		return usageError("%w", err)
	}
	routes := slices.Concat(ranked.Routes(), page.Routes(), events.Routes(), waiting.Routes(), erasure.Routes())
	ready := func() error {
		if copied.State() == nil {
			return errors.New("the ledger has not been read yet")
		}
		return verifier.Ready()
	}
	server, err := api.New(c.Access, verifier, limiter, ready, routes)
	if err != nil {
		return usageError("%w", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.HTTPAddr)
	if err != nil {
		return fmt.Errorf("%w (choose another address with --http-addr)", err)
	}
	slog.InfoContext(ctx, "serving the API", "addr", listener.Addr().String())

	group, ctx := errgroup.WithContext(ctx)
	// What requests rely on keeps running until the last of them is answered.
	untilDrained, drained := context.WithCancel(context.WithoutCancel(ctx))
	defer drained()
	group.Go(func() error { return ops.Serve(untilDrained, c.OpsAddr, server.Ready) })
	go ops.SpareMemory(untilDrained)
	group.Go(func() error { health.ShareTroubles(untilDrained, shop, "api"); return nil })
	group.Go(func() error { verifier.Watch(untilDrained); return nil })
	group.Go(func() error { waiting.Run(untilDrained); return nil })
	group.Go(func() error {
		if err := shop.Await(ctx); err != nil && ctx.Err() == nil {
			return err
		} else if err == nil {
			copied.Follow(untilDrained)
		}
		return nil
	})
	group.Go(func() error {
		defer drained()
		return server.Serve(ctx, listener)
	})
	return group.Wait()
}

// kafkaClient is the dashboard's own, which measures the lag even while ingest's is blocked.
func (c *apiCmd) kafkaClient() (*kgo.Client, error) {
	options, err := c.Kafka.Options()
	if err != nil {
		return nil, err
	}
	return kgo.NewClient(options...)
}
