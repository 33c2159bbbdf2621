package rooms

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

const (
	drop  = "/api/v1/rooms/drop"
	noKey = route.Scope("")
)

// replica is the routes on a server that takes a key's text for its scope.
type replica struct {
	*httptest.Server
	t      *testing.T
	api    *API
	db     *pgxpool.Pool
	redis  redis.UniversalClient
	prefix string

	redisOutage *outage
}

// newReplica starts a replica with these flags, on which the room "drop" has these settings.
func newReplica(t *testing.T, settings string, flags ...string) *replica {
	t.Helper()
	t.Parallel()
	db, err := postgres.Open(t.Context(), testenv.Postgres(t))
	must(t, err)
	t.Cleanup(db.Close)
	_, err = postgres.Migrate(t.Context(), db)
	must(t, err)
	client, redisOutage := testenv.Redis(t), new(outage)
	client.AddHook(redisOutage)
	r := replica{t: t, db: db, redis: client, prefix: testenv.Namespace(t) + ":", redisOutage: redisOutage}.another(flags...)
	r.succeed(route.Admin, http.MethodPut, drop, settings)
	return r
}

func (r replica) another(flags ...string) *replica {
	var settings Settings
	_, err := kong.Must(&settings).Parse(append([]string{"--room-update-interval=20ms"}, flags...))
	must(r.t, err)
	r.api = New(r.db, r.redis, r.prefix, settings)
	mux := http.NewServeMux()
	for _, endpoint := range r.api.Routes() {
		pattern := endpoint.Pattern
		if strings.HasSuffix(pattern, "/") {
			pattern += "{$}" // or it would match every path below
		}
		mux.HandleFunc(endpoint.Method+" "+pattern, func(w http.ResponseWriter, request *http.Request) {
			caller := route.Caller{
				Scope:   route.Scope(strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")),
				Address: netip.MustParseAddr("192.0.2.1"),
			}
			err := caller.Require(endpoint.Scope, "this")
			if err == nil {
				err = endpoint.Handle(w, request.WithContext(route.WithCaller(request.Context(), caller)))
			}
			if err != nil {
				reply.Fail(w, request, err)
			}
		})
	}
	r.Server = httptest.NewServer(mux)
	var running sync.WaitGroup
	running.Go(func() { r.api.Run(r.t.Context()) })
	r.t.Cleanup(func() {
		r.CloseClientConnections()
		r.Close()
		running.Wait()
	})
	return &r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type outcome struct {
	status int
	header http.Header
	Meta   struct{ ErrorCode, Message string }
	Data   json.RawMessage
}

func newRequest(t *testing.T, key route.Scope, method, url, body string) *http.Request {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	must(t, err)
	if key != noKey {
		request.Header.Set("Authorization", "Bearer "+string(key))
	}
	return request
}

func (r *replica) request(key route.Scope, method, path, body string) outcome {
	r.t.Helper()
	answer := testenv.Send(r.t, method, r.URL+path, string(key), body)
	got := outcome{status: answer.Status, header: answer.Header}
	must(r.t, json.Unmarshal([]byte(answer.Body), &got))
	return got
}

func (r *replica) succeed(key route.Scope, method, path, body string) []byte {
	r.t.Helper()
	got := r.request(key, method, path, body)
	if got.status != http.StatusOK {
		r.t.Fatalf("%s %s: %d %+v", method, path, got.status, got.Meta)
	}
	return got.Data
}

func (r *replica) join() (ticket waitroom.Ticket) {
	r.t.Helper()
	must(r.t, json.Unmarshal(r.succeed(noKey, http.MethodPost, drop+"/tickets", ""), &ticket))
	return ticket
}

func (r *replica) leave(tickets ...waitroom.Ticket) {
	r.t.Helper()
	for _, ticket := range tickets {
		r.succeed(noKey, http.MethodDelete, drop+"/tickets/"+ticket.ID, "")
	}
}

func (r *replica) patch(settings string) []byte {
	r.t.Helper()
	return r.succeed(route.Admin, http.MethodPatch, drop, settings)
}

func eventsPath(ticket waitroom.Ticket) string { return drop + "/tickets/" + ticket.ID + "/events" }

type events struct {
	t *testing.T
	io.Closer
	lines  *bufio.Scanner
	header http.Header
}

func listen(t *testing.T, key route.Scope, server string, ticket waitroom.Ticket) events {
	t.Helper()
	response, err := http.DefaultClient.Do(newRequest(t, key, http.MethodGet, server+eventsPath(ticket), ""))
	must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	if kind := response.Header.Get("Content-Type"); kind != "text/event-stream" {
		t.Fatalf("the stream answers %s with %s", response.Status, kind)
	}
	return events{t, response.Body, bufio.NewScanner(response.Body), response.Header}
}

// message returns the lines up to the next empty one, or nothing at the end of the stream.
func (e events) message() string {
	e.t.Helper()
	var message string
	for e.lines.Scan() && e.lines.Text() != "" {
		message += e.lines.Text() + "\n"
	}
	must(e.t, e.lines.Err())
	return message
}

func (e events) next() (ticket waitroom.Ticket) {
	e.t.Helper()
	message := e.message()
	for strings.HasPrefix(message, ":") {
		message = e.message()
	}
	data, isEvent := strings.CutPrefix(message, "event: queue\ndata: ")
	if !isEvent {
		e.t.Fatalf("got %q, want an event", message)
	}
	must(e.t, json.Unmarshal([]byte(data), &ticket))
	return ticket
}

func (e events) until(state waitroom.State) waitroom.Ticket {
	e.t.Helper()
	for {
		if ticket := e.next(); ticket.State == state {
			return ticket
		}
	}
}

// outage is a hook that fails a Redis client's commands while it is set.
type outage struct{ atomic.Bool }

func (*outage) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*outage) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (o *outage) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if o.Load() {
			return errors.New("connection refused")
		}
		return next(ctx, cmd)
	}
}
