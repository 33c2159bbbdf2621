package testshop

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/api"
	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/keys"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// The keys that every Replica knows.
const (
	NoKey    = ""
	AdminKey = "the-admin-key-of-tests"
)

// Replica is one API server of the boards.
type Replica struct {
	shop   *Shop
	url    string
	client *http.Client
}

// Serve starts a replica, which knows all that has been booked so far.
func (s *Shop) Serve(settings rankings.Settings) *Replica {
	s.t.Helper()
	copied := mirror.New(s.Ledger, mirror.Searchable)
	_, err := copied.Sync(s.t.Context())
	s.Must(err)
	limiter := ratelimit.New(s.Redis, s.prefix())
	verifier := keys.NewVerifier(keys.Settings{AdminKey: AdminKey, KeyTTL: time.Minute, UnknownKeyTTL: time.Second}, keys.NewStore(s.Pool), s.Redis, s.prefix(), limiter)
	routes := rankings.New(boards.New(copied, s.Live, s.Depth), settings).Routes()
	server, err := api.New(api.Settings{DrainTimeout: time.Second}, verifier, limiter, verifier.Ready, routes)
	s.Must(err)
	listener, err := new(net.ListenConfig).Listen(s.t.Context(), "tcp", "127.0.0.1:0")
	s.Must(err)

	s.background(copied.Follow)
	s.background(verifier.Watch)
	s.background(func(ctx context.Context) { _ = server.Serve(ctx, listener) }) // a failure fails the next request
	testenv.Eventually(s.t, "the replica is ready", func() bool { return verifier.Ready() == nil })
	return &Replica{s, "http://" + listener.Addr().String() + "/api/v1", &http.Client{Transport: &http.Transport{DisableCompression: true}}}
}

// Key creates a key with a scope.
func (s *Shop) Key(scope string) (secret string) {
	s.t.Helper()
	_, secret, err := keys.NewStore(s.Pool).Create(s.t.Context(), keys.Key{Name: scope + "er", Scope: scope})
	s.Must(err)
	return secret
}

// Response is an answer, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Send makes a request to a path under /api/v1. Headers are names and values in turn.
func (r *Replica) Send(method, path, key string, headers ...string) Response {
	r.shop.t.Helper()
	return r.SendBody(method, path, key, "", headers...)
}

// SendBody is Send with a body.
func (r *Replica) SendBody(method, path, key, content string, headers ...string) Response {
	r.shop.t.Helper()
	request, err := http.NewRequestWithContext(r.shop.t.Context(), method, r.url+path, strings.NewReader(content))
	r.shop.Must(err)
	if key != NoKey {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Add(pair[0], pair[1])
	}
	response, err := r.client.Do(request)
	r.shop.Must(err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	r.shop.Must(err)
	return Response{response.StatusCode, response.Header, string(body)}
}

// Get sends a GET.
func (r *Replica) Get(path, key string, headers ...string) Response {
	r.shop.t.Helper()
	return r.Send(http.MethodGet, path, key, headers...)
}

// Data decodes the data of an answer that must succeed.
func (r *Replica) Data(path, key string, data any) {
	r.shop.t.Helper()
	response := r.Get(path, key)
	if response.Status != http.StatusOK {
		r.shop.t.Fatalf("GET %s: %d %s", path, response.Status, response.Body)
	}
	r.shop.Must(json.Unmarshal([]byte(response.Body), &struct{ Data any }{data}))
}

// Page returns a page as the admin sees it.
func (r *Replica) Page(path string) (page boards.Page) {
	r.shop.t.Helper()
	r.Data(path, AdminKey, &page)
	return page
}

// Await waits for a page to be what Spell gives as want.
func (r *Replica) Await(path, want string) {
	r.shop.t.Helper()
	r.shop.Await(path, func() string { return Spell(r.Page(path).Content) }, want)
}
