// Package storefront serves the script that puts lists and badges on a shop's pages, and lets those pages read them.
package storefront

import (
	_ "embed"
	"net/http"
	"slices"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
)

// scriptPath is where the script is served. It finds the API relative to this address.
const scriptPath = "/shelfrank.js"

// An upgrade reaches shoppers within the hour, and until then no page waits for the script a second time.
const caching = "public, max-age=3600, stale-while-revalidate=604800, stale-if-error=604800"

//go:embed shelfrank.js
var script []byte

// patternsRead are the routes that the script calls.
var patternsRead = []string{"/api/v1/lists/{name}", "/api/v1/ranks"}

// Routes returns the routes to mount.
func Routes() []route.Route {
	return []route.Route{{Method: http.MethodGet, Pattern: scriptPath, Scope: route.Public, Handle: serveScript, NoDefaultLimit: true}}
}

func serveScript(w http.ResponseWriter, r *http.Request) error {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("Access-Control-Allow-Origin", "*") // for a script tag with crossorigin
	reply.File(w, r, scriptPath, script)
	return nil
}

// OpenToAnySite lets a page of any site read those of routes that the script calls. That holds only
// without a key, and browsers send no cookies under "*", so a page learns what any shopper may see.
func OpenToAnySite(routes []route.Route) {
	for i, open := range routes {
		if open.Method != http.MethodGet || !slices.Contains(patternsRead, open.Pattern) {
			continue
		}
		routes[i].Handle = func(w http.ResponseWriter, r *http.Request) error {
			if route.CallerOf(r).Scope == "" {
				// Also for a request that names no origin, since a CDN may give its answer to one that does.
				w.Header().Set("Access-Control-Allow-Origin", "*")
			}
			return open.Handle(w, r)
		}
	}
}
