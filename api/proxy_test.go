package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

// The requests go straight to the router: the addresses are only labels.
func TestOnlyAPrivateProxyAtTheLimitIsUnhealthy(t *testing.T) {
	for _, c := range []struct{ name, peer, header, value, want string }{
		{"an unlisted load balancer", "10.9.0.1", "X-Forwarded-For", "203.0.113.%d", "unhealthy 10.9.0.1"},
		{"one that sends Forwarded", "10.9.0.1", "Forwarded", "for=203.0.113.%d", "unhealthy 10.9.0.1"},
		{"a listed one that sends only Forwarded", "10.0.0.1", "Forwarded", "for=203.0.113.%d", "unhealthy 10.0.0.1"},
		{"an unlisted one before a listed one", "10.0.0.1", "X-Forwarded-For", "203.0.113.%d, 10.9.0.1", "unhealthy 10.9.0.1"},
		{"a CDN or a stranger", "198.51.100.7", "X-Forwarded-For", "10.9.0.%d", "listed 198.51.100.7"},
		{"the same behind a listed one", "10.0.0.1", "X-Forwarded-For", "10.9.0.%d, 198.51.100.7", "listed 198.51.100.7"},
		{"a busy shopper behind a listed one", "10.0.0.1", "X-Forwarded-For", "198.51.100.7", ""},
		{"a busy server of the shop", "10.9.0.1", "X-Request-Id", "%d", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			privateProxyTrouble.Forget()
			publicProxyTrouble.Forget()
			settings := Settings{RateLimit: ratelimit.Rate{Limit: 1, Window: time.Hour}, TrustedProxies: []string{"10.0.0.0/24"}}
			routes := []route.Route{{Method: http.MethodGet, Pattern: "/board", Scope: route.Public, Handle: answerOK}}
			server, err := New(settings, nil, ratelimit.New(testenv.Redis(t), testenv.Namespace(t)), nil, routes)
			if err != nil {
				t.Fatal(err)
			}
			for n, want := range []struct {
				status int
				report string
			}{{http.StatusOK, ""}, {http.StatusTooManyRequests, c.want}} {
				request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/board", nil), httptest.NewRecorder()
				request.RemoteAddr = c.peer + ":4000"
				request.Header.Set(c.header, strings.ReplaceAll(c.value, "%d", fmt.Sprint(n+1)))
				server.router.ServeHTTP(answer, request)
				if got := proxyReport(); answer.Code != want.status || got != want.report {
					t.Errorf("request %d: got %d and %q, want %+v", n+1, answer.Code, got, want)
				}
			}
		})
	}
}

func proxyReport() string {
	for _, f := range ops.Failures() {
		if rest, found := strings.CutPrefix(f.Error, "all requests through "); found {
			return map[bool]string{false: "listed ", true: "unhealthy "}[f.Unhealthy] + strings.Fields(rest)[0]
		}
	}
	return ""
}
