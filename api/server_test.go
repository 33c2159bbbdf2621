package api

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/keys"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

const adminKey = "an-admin-key-for-tests"

type handler = func(http.ResponseWriter, *http.Request) error

func build(t *testing.T, settings Settings, routes ...route.Route) (*Server, error) {
	rdb, prefix := testenv.Redis(t), testenv.Namespace(t)
	limiter := ratelimit.New(rdb, prefix)
	verifier := keys.NewVerifier(keys.Settings{AdminKey: adminKey}, keys.Store{}, rdb, prefix, limiter)
	return New(settings, verifier, limiter, func() error { return nil }, routes)
}

// serving returns a server whose one route is GET /api/v1/things/{id}.
func serving(t *testing.T, settings Settings, handle handler) *Server {
	t.Helper()
	s, err := build(t, settings, route.Route{Method: http.MethodGet, Pattern: "/api/v1/things/{id}", Scope: route.Public, Handle: handle})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func ask(t *testing.T, s *Server, method, path string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequestWithContext(t.Context(), method, path, nil)
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Add(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	s.router.ServeHTTP(w, r)
	return w
}

func TestEveryRouteOfTheRouterHasAScope(t *testing.T) {
	if _, err := build(t, Settings{}, route.Route{Method: http.MethodGet, Pattern: "/api/v1/open", Handle: answerOK}); err == nil {
		t.Error("a route without a scope was mounted")
	}
	err := chi.Walk(serving(t, Settings{}, answerOK).router, func(method, pattern string, h http.Handler, _ ...func(http.Handler) http.Handler) error {
		if e, is := h.(*endpoint); !is || e.route.Scope == "" {
			t.Errorf("%s %s has no scope", method, pattern)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for name, settings := range map[string]Settings{
		"TRUSTED_PROXIES": {TrustedProxies: []string{"nginx"}},
		"CORS_ORIGINS":    {CORSOrigins: []string{"https://shop.example/"}},
		"ROUTE_LIMITS":    {RouteLimits: map[string]ratelimit.Rate{"/api/v1/typo": {}}},
	} {
		if _, err := build(t, settings); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestFailuresAreEnvelopedAndTellNothingInner(t *testing.T) {
	s := serving(t, Settings{}, func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("Content-Encoding", "gzip")
		if r.PathValue("id") == "panic" {
			panic("inner text")
		}
		return errors.New("inner text")
	})
	for _, c := range []struct {
		method, path, authorization string
		status                      int
	}{
		{"GET", "/api/v1/things/panic", "", 500},
		{"GET", "/api/v1/things/error", "", 503},
		{"GET", "/api/v1/things/1", "Basic " + adminKey, 401},
		{"GET", "/api/v1/things/1", "Bearer ", 401},
		{"PUT", "/api/v1/things/1", "", 405},
		{"BREW", "/api/v1/things/1", "", 405},
		{"GET", "/metrics", "", 404},
		{"GET", "/debug/pprof/", "", 404},
	} {
		var headers []string
		if c.authorization != "" {
			headers = []string{"Authorization", c.authorization}
		}
		w := ask(t, s, c.method, c.path, headers...)
		body := w.Body.String()
		if w.Code != c.status || !strings.HasPrefix(body, `{"meta":{"result":"FAIL"`) || strings.Contains(body, "inner") || w.Header().Get("Content-Encoding") != "" {
			t.Errorf("%+v: got %d %v %s", c, w.Code, w.Header(), body)
		}
	}
}

func TestKeyedAnswerIsNeverForASharedCache(t *testing.T) {
	s := serving(t, Settings{}, func(w http.ResponseWriter, r *http.Request) error {
		if caching := r.PathValue("id"); caching != "unset" {
			w.Header().Set("Cache-Control", caching)
		}
		return nil
	})
	key := []string{"Authorization", "bearer " + adminKey}
	for _, c := range []struct {
		set     string
		headers []string
		want    string
	}{{"unset", nil, "no-store"}, {"public", nil, "public"}, {"public", key, "no-store"}, {"private", key, "private"}} {
		if w := ask(t, s, "GET", "/api/v1/things/"+c.set, c.headers...); w.Code != 200 || w.Header().Get("Cache-Control") != c.want {
			t.Errorf("%+v: got %d %v", c, w.Code, w.Header())
		}
	}
}

func TestIdsMayHoldAnyCharacter(t *testing.T) {
	s := serving(t, Settings{}, func(w http.ResponseWriter, r *http.Request) error {
		_, err := io.WriteString(w, r.PathValue("id"))
		return err
	})
	for escaped, want := range map[string]string{"a%2Fb": "a/b", "a%252Fb": "a%2Fb", "%25%2F": "%/", "a%20b+c": "a b+c", "gid%3A%2F%2Fshop%2F1": "gid://shop/1"} {
		if got := ask(t, s, "GET", "/api/v1/things/"+escaped).Body.String(); got != want {
			t.Errorf("%s arrived as %q, want %q", escaped, got, want)
		}
	}
}

func TestRequireKeyLeavesOnlyProbesOpen(t *testing.T) {
	s := serving(t, Settings{RequireKey: true}, answerOK)
	got := []int{
		ask(t, s, "GET", "/api/v1/things/1").Code, ask(t, s, "HEAD", "/api/v1/things/1").Code,
		ask(t, s, "GET", "/api/v1/things/1", "Authorization", "Bearer "+adminKey).Code, ask(t, s, "GET", "/readyz").Code,
	}
	if want := []int{401, 401, 200, 200}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCORS(t *testing.T) {
	s := serving(t, Settings{CORSOrigins: []string{"https://shop.example"}}, func(w http.ResponseWriter, _ *http.Request) error {
		w.Header().Set("Vary", "Accept-Encoding")
		return nil
	})
	for origin, want := range map[string]string{"https://shop.example": "https://shop.example", "https://other.example": ""} {
		for _, method := range []string{"GET", "OPTIONS"} {
			header := ask(t, s, method, "/api/v1/things/1", "Origin", origin, "Access-Control-Request-Method", "GET").Header()
			if header.Get("Access-Control-Allow-Origin") != want || !slices.Contains(header["Vary"], "Origin") {
				t.Errorf("%s from %s: %v", method, origin, header)
			}
		}
	}
}

// stream serves an answer of two parts, and returns once the client has the first.
func stream(t *testing.T, drainTimeout time.Duration, secondPart handler) (s *Server, rest io.Reader, stop func(), stopped <-chan error) {
	t.Helper()
	s = serving(t, Settings{DrainTimeout: drainTimeout}, func(w http.ResponseWriter, r *http.Request) error {
		if err := http.NewResponseController(w).Flush(); err != nil {
			return err
		}
		return secondPart(w, r)
	})
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	result := make(chan error, 1)
	go func() { result <- s.Serve(ctx, listener) }()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String()+"/api/v1/things/1", nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return s, response.Body, stop, result
}

func TestErrorMidwayBreaksTheAnswer(t *testing.T) {
	_, rest, _, _ := stream(t, time.Minute, func(http.ResponseWriter, *http.Request) error { return reply.Unavailable("lost") })
	if body, err := io.ReadAll(rest); !errors.Is(err, io.ErrUnexpectedEOF) || len(body) > 0 {
		t.Errorf("got %q, %v; want a broken connection", body, err)
	}
}

func TestDrainLetsAnswersFinish(t *testing.T) {
	release := make(chan struct{})
	s, rest, stop, stopped := stream(t, time.Minute, func(w http.ResponseWriter, r *http.Request) error {
		<-release
		_, err := io.WriteString(w, "the end")
		return errors.Join(err, r.Context().Err())
	})
	stop()
	testenv.Eventually(t, "readiness ends", func() bool { return ask(t, s, "GET", "/readyz").Code == http.StatusServiceUnavailable })
	close(release)
	if body, err := io.ReadAll(rest); string(body) != "the end" || errors.Join(err, <-stopped) != nil {
		t.Errorf("got %q, %v", body, err)
	}
}

func TestDrainEndsInTime(t *testing.T) {
	_, rest, stop, stopped := stream(t, time.Millisecond, func(_ http.ResponseWriter, r *http.Request) error {
		<-r.Context().Done()
		return r.Context().Err()
	})
	stop()
	if err := <-stopped; err != nil {
		t.Error(err)
	}
	if _, err := io.ReadAll(rest); err == nil {
		t.Error("an answer that was cut off looks whole")
	}
}
