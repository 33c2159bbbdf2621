package replica

import (
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/api"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/api/storefront"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
)

// withStorefront adds the components' script, with the defaults under which it works on any site.
// A shop that lists its sites, or gives the script a limit, gets what it has set.
func withStorefront(access api.Settings, routes []route.Route) (api.Settings, []route.Route) {
	routes = slices.Concat(routes, storefront.Routes())
	if len(access.CORSOrigins) == 0 {
		storefront.OpenToAnySite(routes)
	}
	limits := map[string]ratelimit.Rate{storefront.ScriptPath: {}} // off, since one refusal would blank a whole page
	maps.Copy(limits, access.RouteLimits)
	access.RouteLimits = limits
	return access, routes
}
