// Package api is the HTTP server: it mounts the groups of routes in its
// subpackages behind keys, scopes and rate limits.
package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/keys"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

const (
	maxHeaderBytes = 64 << 10 // room for 100 ids of 128 bytes in a query, each byte escaped
	// headerTimeout covers a whole request, unless its route reads a body.
	headerTimeout = 5 * time.Second
	// idleTimeout outlasts the 60 s of common load balancers, which would otherwise reuse a closing connection.
	idleTimeout = 75 * time.Second
)

// Server answers the API's requests.
type Server struct {
	settings Settings
	proxies  ratelimit.Proxies
	keys     *keys.Verifier
	limiter  *ratelimit.Limiter
	ready    func() error
	router   *chi.Mux

	draining context.Context
	drain    context.CancelFunc
}

// New returns a server of routes. It is ready while ready returns nil, which must not do I/O.
func New(settings Settings, verifier *keys.Verifier, limiter *ratelimit.Limiter, ready func() error, routes []route.Route) (*Server, error) {
	proxies, err := ratelimit.ParseProxies(settings.TrustedProxies)
	if err != nil {
		return nil, fmt.Errorf("SHELFRANK_TRUSTED_PROXIES: %w", err)
	}
	s := &Server{settings: settings, proxies: proxies, keys: verifier, limiter: limiter, ready: ready, router: chi.NewRouter()}
	s.draining, s.drain = context.WithCancel(context.Background())

	if len(settings.CORSOrigins) > 0 {
		allowOrigins, err := corsFor(settings.CORSOrigins)
		if err != nil {
			return nil, err
		}
		s.router.Use(allowOrigins)
	}
	if err := settings.checkRoutes(routes); err != nil {
		return nil, err
	}
	for _, r := range routes {
		s.mount(s.newEndpoint(r).guard())
	}
	for _, r := range s.ownRoutes() {
		s.mount(s.newEndpoint(r))
	}
	unmatched := s.newEndpoint(route.Route{Method: "other", Pattern: "unmatched", Scope: route.Public, Handle: s.unmatched})
	s.router.NotFound(unmatched.ServeHTTP)
	s.router.MethodNotAllowed(unmatched.ServeHTTP)
	return s, nil
}

func (s *Server) mount(e *endpoint) {
	s.router.Method(e.route.Method, e.route.Pattern, e)
	if e.route.Method == http.MethodGet && !e.route.Streams() {
		s.router.Method(http.MethodHead, e.route.Pattern, e)
	}
}

// ownRoutes give away nothing about the shop, and must answer when keys and limits cannot be checked.
func (s *Server) ownRoutes() []route.Route {
	return []route.Route{
		{Method: http.MethodGet, Pattern: "/healthz", Scope: route.Public, Handle: answerOK},
		{Method: http.MethodGet, Pattern: "/readyz", Scope: route.Public, Handle: s.readyz},
		{Method: http.MethodGet, Pattern: "/openapi.json", Scope: route.Public, Handle: serveOpenAPI},
	}
}

func answerOK(w http.ResponseWriter, _ *http.Request) error {
	return reply.Success(w, http.StatusOK, map[string]string{"status": "ok"})
}

func (s *Server) readyz(w http.ResponseWriter, r *http.Request) error {
	if s.Ready(r.Context()) != nil {
		return reply.Unavailable("the service is starting or stopping") // the operations port tells why
	}
	return answerOK(w, r)
}

func (s *Server) unmatched(w http.ResponseWriter, r *http.Request) error {
	allowed := slices.DeleteFunc(slices.Clone(methods), func(method string) bool {
		return !s.router.Match(chi.NewRouteContext(), method, r.URL.EscapedPath())
	})
	if len(allowed) == 0 {
		return reply.NotFound("there is no such route; /openapi.json lists them")
	}
	list := strings.Join(allowed, ", ")
	w.Header().Set("Allow", list)
	return &reply.Problem{Status: http.StatusMethodNotAllowed, Code: "METHOD_NOT_ALLOWED", Message: "this route takes " + list}
}

// Ready returns why the server should get no traffic, or nil.
func (s *Server) Ready(context.Context) error {
	if s.draining.Err() != nil {
		return errors.New("the server is stopping")
	}
	return s.ready()
}

// Serve answers on listener until ctx ends. Then it ends event streams, whose clients
// reconnect to another replica, and gives other requests DrainTimeout to finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	// There is no WriteTimeout, which would cut streams and exports: an answer sets a deadline for each write.
	server := &http.Server{
		Handler:        s.router,
		MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout:    headerTimeout,
		IdleTimeout:    idleTimeout,
		ConnContext:    dropWhenUnreachable,
		ErrorLog:       slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-ctx.Done():
	}

	s.drain()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.settings.DrainTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		slog.Warn("cutting off requests that outlasted the drain timeout")
		return server.Close()
	}
	return nil
}
