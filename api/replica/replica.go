// Package replica puts one API server together: every group of routes, and the tasks that they rely on.
package replica

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/api"
	"github.com/shelfrank/shelfrank/api/dashboard"
	"github.com/shelfrank/shelfrank/api/ingest"
	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/api/rooms"
	"github.com/shelfrank/shelfrank/api/storefront"
	"github.com/shelfrank/shelfrank/api/users"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/keys"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
	"github.com/shelfrank/shelfrank/internal/waitroom"
	"github.com/shelfrank/shelfrank/workflows"
)

// Config is what a replica works with. No server has to be up yet, and the connections stay the caller's to close.
type Config struct {
	Ledger      *ledger.Ledger
	KeysPool    *pgxpool.Pool
	Redis       redis.UniversalClient
	RedisPrefix string
	Kafka       connect.Kafka
	Namespace   workflows.Namespace
	Depth       int

	Access    api.Settings
	Keys      keys.Settings
	Rankings  rankings.Settings
	Ingest    IngestSettings
	Rooms     rooms.Settings
	Dashboard dashboard.Settings
}

// Replica is one API server.
type Replica struct {
	server   *api.Server
	mirror   *mirror.Mirror
	verifier *keys.Verifier
	rooms    *rooms.API
	events   *ingest.API
	ingest   IngestSettings
	// kafka is the dashboard's own client, which measures the lag even while ingest's is blocked.
	kafka *kgo.Client
}

// New returns a replica, which must be closed. An error means that a setting is wrong.
func New(c Config) (*Replica, error) {
	r := &Replica{ingest: c.Ingest}
	if err := r.assemble(c); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Replica) assemble(c Config) (err error) {
	if r.events, err = c.ingest(); err != nil {
		return err
	}
	options, err := c.Kafka.Options()
	if err == nil {
		r.kafka, err = kgo.NewClient(options...)
	}
	if err != nil {
		return fmt.Errorf("kafka: %w", err)
	}
	limiter, liveBoards := ratelimit.New(c.Redis, c.RedisPrefix), live.New(c.Redis, c.RedisPrefix)
	r.verifier = keys.NewVerifier(c.Keys, keys.NewStore(c.KeysPool), c.Redis, c.RedisPrefix, limiter)
	r.mirror = mirror.New(c.Ledger, mirror.Searchable)
	r.rooms = rooms.New(c.Ledger.Pool(), c.Redis, c.RedisPrefix, c.Rooms)
	rankingsAPI := rankings.New(boards.New(r.mirror, liveBoards, c.Depth), c.Rankings)
	usersAPI := users.API{Ledger: c.Ledger, Rooms: waitroom.New(c.Ledger.Pool(), c.Redis, c.RedisPrefix)}
	c.Dashboard.PublicScores = c.Rankings.PublicScores
	dashboardAPI, err := dashboard.New(r.mirror, health.Checker{
		Ledger: c.Ledger, Live: liveBoards, Kafka: r.kafka, Topics: c.Kafka.Topics, Group: c.Namespace.Name("shelfrank"),
	}, c.Dashboard)
	if err != nil {
		return err
	}
	routes := slices.Concat(rankingsAPI.Routes(), dashboardAPI.Routes(), r.events.Routes(), r.rooms.Routes(), usersAPI.Routes(), storefront.Routes())
	if len(c.Access.CORSOrigins) == 0 { // a shop that lists its sites gets only those
		storefront.OpenToAnySite(routes)
	}
	r.server, err = api.New(c.Access, r.verifier, limiter, r.hasLoaded, routes)
	return err
}

func (r *Replica) hasLoaded() error {
	if r.mirror.State() == nil {
		return errors.New("the ledger has not been read yet")
	}
	return r.verifier.Ready()
}

// Ready returns why the replica takes no traffic, or nil.
func (r *Replica) Ready(ctx context.Context) error { return r.server.Ready(ctx) }

// Metrics returns those that belong to this replica, for a process to register.
func (r *Replica) Metrics() prometheus.Collector { return r.rooms }

// Serve answers requests until ctx ends, and then drains. The extra tasks run until it has drained, and an error in one stops it.
func (r *Replica) Serve(ctx context.Context, listener net.Listener, extra ...func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	// What requests rely on keeps running until the last of them is answered.
	untilDrained, drained := context.WithCancel(context.WithoutCancel(ctx))
	defer drained()
	for _, task := range extra {
		group.Go(func() error { return task(untilDrained) })
	}
	group.Go(func() error { health.ShareTroubles(untilDrained, r.mirror.Ledger, "api"); return nil })
	group.Go(func() error { r.verifier.Watch(untilDrained); return nil })
	group.Go(func() error { r.rooms.Run(untilDrained); return nil })
	group.Go(func() error {
		err := r.mirror.Ledger.Await(ctx)
		if err == nil {
			err = r.ingest.checkTypes(ctx, r.mirror.Ledger)
		}
		if err != nil && ctx.Err() == nil {
			return err
		} else if err == nil {
			r.mirror.Follow(untilDrained)
		}
		return nil
	})
	group.Go(func() error {
		defer drained()
		return r.server.Serve(ctx, listener)
	})
	return group.Wait()
}

// Close closes the replica's Kafka clients.
func (r *Replica) Close() {
	if r.events != nil {
		r.events.Close()
	}
	if r.kafka != nil {
		r.kafka.Close()
	}
}
