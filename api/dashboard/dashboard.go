// Package dashboard serves the page on which merchandisers work with boards, and the routes that only it needs.
package dashboard

import (
	"cmp"
	"embed"
	"fmt"
	"net/http"
	"net/url"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/mirror"
)

//go:embed page
var files embed.FS

// policy lets the page reach only this server, and the catalog's pictures wherever they are.
// Trusted Types with no policy make the browser refuse any text that is assigned as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' https: http:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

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

func serveFile(w http.ResponseWriter, r *http.Request) error {
	name := cmp.Or(r.PathValue("file"), "index.html")
	content, err := files.ReadFile("page/" + name)
	if err != nil {
		return reply.NotFound("the dashboard has no such file")
	}
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Referrer-Policy", "no-referrer")
	// Asking each time keeps the modules of two versions from meeting after an upgrade.
	header.Set("Cache-Control", "no-cache")
	reply.File(w, r, name, content)
	return nil
}

// key says whose key was sent. Both fields are null without one.
func key(w http.ResponseWriter, r *http.Request) error {
	var holder struct {
		Name  *string      `json:"name"`
		Scope *route.Scope `json:"scope"`
	}
	if caller := route.CallerOf(r); caller.Scope != "" {
		holder.Name, holder.Scope = &caller.Key, &caller.Scope
	}
	return reply.Success(w, http.StatusOK, holder)
}
