// Package rankings serves boards, lists, products and blocks over HTTP.
package rankings

import (
	"net/http"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Settings say what callers without a key may see.
type Settings struct {
	PublicScores   bool     `env:"SHELFRANK_PUBLIC_SCORES" help:"Show scores to callers without a key. Scores give sales away."`
	PublicSegments []string `env:"SHELFRANK_PUBLIC_SEGMENTS" default:"market,channel" placeholder:"NAME" help:"The names of the segments that callers without a key may see and ask for."`
}

// API is safe for concurrent use.
type API struct {
	boards   *boards.Service
	settings Settings
	answers  *cache.Cache[answerKey, *answer]
	exports  *semaphore.Weighted
	searches *semaphore.Weighted
	// backtesting is held while a backtest runs. Each reads a year of counts and takes a core, so one runs at a time.
	backtesting sync.Mutex
}

// New returns the handlers. They answer 503 until the service's mirror has synced.
func New(service *boards.Service, settings Settings) *API {
	return &API{
		boards: service, settings: settings, answers: newAnswers(),
		exports: semaphore.NewWeighted(maxExports), searches: semaphore.NewWeighted(maxSearches),
	}
}

// Routes returns the routes to mount.
func (a *API) Routes() []route.Route {
	get := func(pattern string, scope route.Scope, handle route.Handler) route.Route {
		return route.Route{Method: http.MethodGet, Pattern: "/api/v1" + pattern, Scope: scope, Handle: handle}
	}
	return []route.Route{
		get("/rankings", route.Public, a.cached(a.page("", "period", "date", "from", "to"))),
		get("/rankings/hourly", route.Public, a.cached(a.page(ranking.Hourly, "hour"))),
		get("/rankings/trending", route.Public, a.cached(a.page(ranking.Trending, "hour"))),
		get("/rankings/preview", route.Admin, a.cached(a.page("", "period", "date", "hour", "from", "to", "weights"))),
		get("/rankings/export", route.Read, a.export),
		get("/lists", route.Admin, a.recipes),
		get("/lists/{name}", route.Public, a.cached(a.list)),
		get("/lists/{name}/recipe", route.Admin, a.recipe),
		{Method: http.MethodPut, Pattern: "/api/v1/lists/{name}", Scope: route.Admin, Handle: a.setList},
		{Method: http.MethodDelete, Pattern: "/api/v1/lists/{name}", Scope: route.Admin, Handle: a.deleteList},
		get("/products", route.Read, a.search),
		get("/products/{id}", route.Public, a.cached(a.product)),
		get("/products/{id}/history", route.Public, a.cached(a.history)),
		get("/products/{id}/explanation", route.Read, a.cached(a.explanation)),
		get("/groups", route.Public, a.cached(a.groups())),
		get("/ranks", route.Public, a.cached(a.ranks)),
		get("/weights", route.Read, a.cached(a.weights)),
		get("/signals", route.Read, a.cached(a.signals)),
		get("/backtest", route.Admin, a.backtest),
		get("/blocks", route.Admin, a.blocks),
		{Method: http.MethodPut, Pattern: "/api/v1/blocks/{id}", Scope: route.Admin, Handle: a.setBlocked(true)},
		{Method: http.MethodDelete, Pattern: "/api/v1/blocks/{id}", Scope: route.Admin, Handle: a.setBlocked(false)},
	}
}

// actorOf names the caller for the record of changes.
func actorOf(r *http.Request) string { return "key " + route.CallerOf(r).Key }
