// Package rooms serves waiting rooms: their JSON routes, their event streams and the page on which buyers wait.
package rooms

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

// Settings apply to all rooms of a replica. Embed them in a command as they are.
type Settings struct {
	JoinLimit         ratelimit.Rate `name:"room-join-limit" env:"SHELFRANK_ROOM_JOIN_LIMIT" default:"120/1m" group:"Waiting rooms" help:"Joins from one address without a key, over all replicas, or off."`
	StreamsPerAddress int            `name:"room-streams-per-address" env:"SHELFRANK_ROOM_STREAMS_PER_ADDRESS" default:"100" group:"Waiting rooms" help:"Open streams from one address without a key, on one replica. The page polls when refused."`
	MaxStreams        int            `name:"room-max-streams" env:"SHELFRANK_ROOM_MAX_STREAMS" default:"10000" group:"Waiting rooms" help:"Open streams on one replica. Each takes a file descriptor and some memory."`
	UpdateInterval    time.Duration  `name:"room-update-interval" env:"SHELFRANK_ROOM_UPDATE_INTERVAL" default:"1s" group:"Waiting rooms" help:"Time between position updates on a stream. An admission is sent at once."`
	Heartbeat         time.Duration  `name:"room-heartbeat" env:"SHELFRANK_ROOM_HEARTBEAT" default:"15s" group:"Waiting rooms" help:"Silence on a stream after which a comment is sent, or a quarter of the room's grace period if that is less. Keep it below every proxy's idle timeout."`
	WriteTimeout      time.Duration  `name:"room-write-timeout" env:"SHELFRANK_ROOM_WRITE_TIMEOUT" default:"10s" group:"Waiting rooms" help:"How long a write to a stream may block before its reader is dropped."`
}

// Validate refuses settings under which no stream could work.
func (s Settings) Validate() error {
	if s.StreamsPerAddress < 1 || s.MaxStreams < 1 {
		return errors.New("--room-streams-per-address and --room-max-streams must be at least 1")
	}
	if s.UpdateInterval <= 0 || s.Heartbeat <= 0 || s.WriteTimeout <= 0 {
		return errors.New("--room-update-interval, --room-heartbeat and --room-write-timeout must be above 0")
	}
	return nil
}

// API is one replica's waiting rooms. It is also the prometheus.Collector of their metrics.
type API struct {
	settings Settings
	rooms    *waitroom.Rooms
	joins    *ratelimit.Limiter
	streams  streamCount
}

// New returns the rooms whose Redis keys start with prefix. Nobody is admitted on time unless Run runs.
func New(db *pgxpool.Pool, client redis.UniversalClient, prefix string, settings Settings) *API {
	return &API{
		settings: settings,
		rooms:    waitroom.New(db, client, prefix),
		joins:    ratelimit.New(client, prefix),
		streams:  streamCount{byAddress: map[string]int{}},
	}
}

// Run moves the lines on until ctx ends.
func (a *API) Run(ctx context.Context) { a.rooms.Run(ctx) }

// Routes lists the endpoints. The one that ends in /events streams until its request's context ends.
func (a *API) Routes() []route.Route {
	const room, ticket = "/api/v1/rooms/{room}", "/api/v1/rooms/{room}/tickets/{ticket}"
	return []route.Route{
		{Method: http.MethodGet, Pattern: "/api/v1/rooms", Scope: route.Read, Handle: answer(a.listRooms)},
		{Method: http.MethodGet, Pattern: room, Scope: route.Read, Handle: answer(a.getRoom)},
		{Method: http.MethodPut, Pattern: room, Scope: route.Admin, Handle: answer(a.putRoom)},
		{Method: http.MethodPatch, Pattern: room, Scope: route.Admin, Handle: answer(a.patchRoom)},
		{Method: http.MethodDelete, Pattern: room, Scope: route.Admin, Handle: answer(a.deleteRoom)},
		{Method: http.MethodGet, Pattern: room + "/status", Scope: route.Public, Handle: answer(a.status)},
		{Method: http.MethodPost, Pattern: room + "/tickets", Scope: route.Public, Handle: a.join},
		{Method: http.MethodGet, Pattern: ticket, Scope: route.Public, Handle: answer(a.poll)},
		{Method: http.MethodDelete, Pattern: ticket, Scope: route.Public, Handle: answer(a.leave)},
		{Method: http.MethodGet, Pattern: ticket + "/events", Scope: route.Public, Handle: a.stream},
		{Method: http.MethodPost, Pattern: room + "/verify", Scope: route.Read, Handle: answer(a.verify)},
		{Method: http.MethodGet, Pattern: "/rooms/{room}", Scope: route.Public, Handle: a.page},
		{Method: http.MethodGet, Pattern: "/rooms/{room}/", Scope: route.Public, Handle: a.page},
	}
}

var streamsMetric = prometheus.NewDesc("shelfrank_room_streams", "Event streams open on this replica.", nil, nil)

// Describe implements prometheus.Collector.
func (a *API) Describe(out chan<- *prometheus.Desc) {
	out <- streamsMetric
	a.rooms.Describe(out)
}

// Collect implements prometheus.Collector.
func (a *API) Collect(out chan<- prometheus.Metric) {
	out <- prometheus.MustNewConstMetric(streamsMetric, prometheus.GaugeValue, float64(a.streams.count()))
	a.rooms.Collect(out)
}
