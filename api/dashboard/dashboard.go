// Package dashboard serves the page on which merchandisers work with boards, and the routes that only it needs.
package dashboard

import (
	"fmt"
	"net/http"
	"net/url"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/mirror"
)

// Settings say what the dashboard links to and shows.
type Settings struct {
	TemporalUIURL string `name:"temporal-ui-url" env:"SHELFRANK_TEMPORAL_UI_URL" placeholder:"URL" help:"The Temporal Web UI as a browser reaches it. The dashboard shows the link to those with a key."`
	// PublicScores repeats the setting of the rankings.
	PublicScores bool `kong:"-"`
}

// API is safe for concurrent use.
type API struct {
	settings Settings
	mirror   *mirror.Mirror
	checker  health.Checker
	checks   *cache.Cache[struct{}, health.Report]
}

// New returns the handlers.
func New(m *mirror.Mirror, checker health.Checker, settings Settings) (*API, error) {
	if link, err := url.Parse(settings.TemporalUIURL); settings.TemporalUIURL != "" && (err != nil || link.Host == "" || link.Scheme != "http" && link.Scheme != "https") {
		return nil, fmt.Errorf("SHELFRANK_TEMPORAL_UI_URL: %q must start with http:// or https:// and a host", settings.TemporalUIURL)
	}
	return &API{settings: settings, mirror: m, checker: checker, checks: newChecks()}, nil
}

// Routes returns the routes to mount.
func (a *API) Routes() []route.Route {
	return []route.Route{
		{Method: http.MethodGet, Pattern: "/", Scope: route.Public, Handle: serveFile, NoDefaultLimit: true},
		{Method: http.MethodGet, Pattern: "/dashboard/{file}", Scope: route.Public, Handle: serveFile, NoDefaultLimit: true},
		{Method: http.MethodGet, Pattern: "/api/v1/key", Scope: route.Public, Handle: key},
		{Method: http.MethodGet, Pattern: "/api/v1/status", Scope: route.Public, Handle: a.status},
		{Method: http.MethodGet, Pattern: "/api/v1/feeds", Scope: route.Admin, Handle: a.feeds},
	}
}
