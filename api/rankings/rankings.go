// Package rankings serves boards, lists, products and blocks over HTTP.
package rankings

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/shelfrank/shelfrank/api/reply"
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
	answers  *cache.Cache[question, *answer]
	exports  *semaphore.Weighted
}

// New returns the handlers. They answer 503 until the service's mirror has synced.
func New(service *boards.Service, settings Settings) *API {
	return &API{boards: service, settings: settings, answers: newAnswers(), exports: semaphore.NewWeighted(maxExports)}
}

// Routes returns the routes to mount.
func (a *API) Routes() []route.Route {
	get := func(pattern string, scope route.Scope, handle func(http.ResponseWriter, *http.Request) error) route.Route {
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
		get("/products/{id}", route.Public, a.cached(a.product)),
		get("/products/{id}/history", route.Public, a.cached(a.history)),
		get("/groups", route.Public, a.cached(a.groups())),
		get("/ranks", route.Public, a.cached(a.ranks)),
		get("/weights", route.Read, a.cached(a.weights)),
		get("/signals", route.Read, a.cached(a.signals)),
		get("/backtest", route.Admin, a.backtest()),
		get("/blocks", route.Admin, a.blocks),
		{Method: http.MethodPut, Pattern: "/api/v1/blocks/{id}", Scope: route.Admin, Handle: a.setBlocked(true)},
		{Method: http.MethodDelete, Pattern: "/api/v1/blocks/{id}", Scope: route.Admin, Handle: a.setBlocked(false)},
	}
}

// page answers with one page of a board. The period is fixed unless it is empty.
func (a *API) page(period ranking.Period, ownParameters ...string) answerer {
	known := slices.Concat(ownParameters, pageParameters)
	return func(ctx context.Context, ask asked) (*answer, error) {
		p, err := readParameters(ask.query, known)
		if err != nil {
			return nil, err
		}
		if period != "" {
			p.Set("period", string(period))
		}
		q, err := a.query(ask, p)
		if err != nil {
			return nil, err
		}
		if slices.Contains(known, "weights") && q.Weights == "" {
			return nil, reply.BadRequest("weights is missing; give the weights to try, as in weights=view=0.2,order=1")
		}
		return a.pageOf(ctx, ask, p, q)
	}
}

// pageOf answers with the page that p names, and leaves out what the caller may not see.
func (a *API) pageOf(ctx context.Context, ask asked, p parameters, q boards.Query) (*answer, error) {
	q.Explained = ask.caller.Can(route.Read)
	paging, err := p.paging()
	if err != nil {
		return nil, err
	}

	page, err := a.boards.Page(ctx, ask.state, q, paging.page, paging.size, ask.trust())
	if err != nil {
		return nil, err
	}
	page.StaleSeconds = int(ask.stale / time.Second)
	scores := q.Explained || a.settings.PublicScores
	if !scores {
		page.HideActivity(ask.now.Add(-ask.stale).In(a.boards.Mirror.Ledger.Calendar.Zone))
	}
	if !q.Explained {
		page.HalfLifeDays = 0 // public scores do not make it public
	}
	if !paging.csv {
		return jsonAnswer(page, page.Trailing)
	}
	var file bytes.Buffer
	if err := page.WriteCSV(&file, scores, q.Explained); err != nil {
		return nil, err
	}
	return newAnswer(file.Bytes(), csvHeader(page.Heading), page.Trailing), nil
}

func (a *API) weights(_ context.Context, ask asked) (*answer, error) {
	if _, err := readParameters(ask.query, nil); err != nil {
		return nil, err
	}
	return jsonAnswer(ask.state.Weights, false)
}

func (a *API) signals(_ context.Context, ask asked) (*answer, error) {
	if _, err := readParameters(ask.query, nil); err != nil {
		return nil, err
	}
	return jsonAnswer(map[string]any{"content": ask.state.Signals}, false)
}
