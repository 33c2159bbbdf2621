package api

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/go-chi/cors"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

// Settings say who may call the server, and how often.
type Settings struct {
	RateLimit      ratelimit.Rate            `env:"SHELFRANK_RATE_LIMIT" default:"600/1m" help:"Reads without a key, for each address and route; or off."`
	RouteLimits    map[string]ratelimit.Rate `env:"SHELFRANK_ROUTE_LIMITS" mapsep:"," placeholder:"PATTERN=RATE,..." help:"Other limits without a key for some routes, such as /api/v1/ranks=60/1m."`
	KeyRateLimit   ratelimit.Rate            `env:"SHELFRANK_KEY_RATE_LIMIT" default:"off" help:"Requests for each key and route, unless the key has a limit of its own; or off."`
	RequireKey     bool                      `env:"SHELFRANK_REQUIRE_KEY" help:"Close boards, products and waiting rooms to callers without a key."`
	TrustedProxies []string                  `env:"SHELFRANK_TRUSTED_PROXIES" placeholder:"CIDR" help:"Load balancers whose X-Forwarded-For is believed. Behind one that is not listed, all shoppers share one limit."`
	CORSOrigins    []string                  `name:"cors-origins" env:"SHELFRANK_CORS_ORIGINS" placeholder:"ORIGIN" help:"Sites whose pages may call the API, such as https://shop.example or https://*.shop.example; * for any. Unset, any site may read lists and ranks without a key."`
	DrainTimeout   time.Duration             `env:"SHELFRANK_DRAIN_TIMEOUT" default:"20s" help:"How long requests may take to finish after SIGTERM."`
}

var methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

func (s Settings) checkRoutes(routes []route.Route) error {
	for _, r := range routes {
		if !slices.Contains([]route.Scope{route.Public, route.Read, route.Ingest, route.Admin}, r.Scope) {
			return fmt.Errorf("%s %s has no scope", r.Method, r.Pattern)
		}
	}
	for pattern := range s.RouteLimits {
		if !slices.ContainsFunc(routes, func(r route.Route) bool { return r.Pattern == pattern && r.Scope == route.Public }) {
			return fmt.Errorf("SHELFRANK_ROUTE_LIMITS: %q is not a route that is open without a key; spell it as /openapi.json does", pattern)
		}
	}
	return nil
}

// keylessRate is the limit on r for each address.
func (s Settings) keylessRate(r route.Route) ratelimit.Rate {
	if rate, set := s.RouteLimits[r.Pattern]; set {
		return rate
	}
	// The only POST without a key joins a waiting room, which has a limit of its own.
	if r.NoDefaultLimit || r.Method == http.MethodPost {
		return ratelimit.Rate{}
	}
	return s.RateLimit
}

func corsFor(origins []string) (func(http.Handler) http.Handler, error) {
	for _, origin := range origins {
		if parsed, err := url.Parse(origin); origin != "*" && (err != nil || parsed.Host == "" || origin != parsed.Scheme+"://"+parsed.Host) {
			return nil, fmt.Errorf("SHELFRANK_CORS_ORIGINS: %q must be a scheme and a host with nothing after it, like https://shop.example", origin)
		}
	}
	return cors.Handler(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: methods,
		AllowedHeaders: []string{"Authorization", "Content-Type", "Idempotency-Key", "If-None-Match", "Last-Event-ID"},
		ExposedHeaders: []string{"ETag", "Heartbeat-Seconds", "Retry-After", "RateLimit", "RateLimit-Policy", "RateLimit-Limit", "RateLimit-Remaining", "RateLimit-Reset"},
		MaxAge:         3600,
	}), nil
}
