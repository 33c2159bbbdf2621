package api

import (
	"fmt"
	"net/http"
	"net/netip"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/ops"
)

var proxyRefusals = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_ratelimit_proxy_refusals_total",
	Help: "Requests without a key that were refused at the limit of what seems to be a proxy, by its network: private or public.",
}, []string{"network"})

// Both counts start at 0, or an alert would miss the first refusals.
var (
	privateProxyRefusals = proxyRefusals.WithLabelValues("private")
	publicProxyRefusals  = proxyRefusals.WithLabelValues("public")
)

// proxyMemory spans the lulls between rushes, since only a rush reaches the limit.
const proxyMemory = 10 * time.Minute

// Anyone can send a proxy's headers, but not from a private address. So only those make the deployment unhealthy.
var (
	privateProxyTrouble = ops.Trouble{Task: "tell shoppers apart behind a proxy", ForgetAfter: proxyMemory, Severity: ops.Immediate}
	publicProxyTrouble  = ops.Trouble{Task: "tell shoppers apart behind a public proxy", ForgetAfter: proxyMemory, Severity: ops.Advice}
)

// carrierNAT is not routed on the internet, and some clouds put their load balancers in it.
var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

// noteLimited looks at a request that hit an address's limit, and reports an address that stands for many shoppers.
// The refusal stands whatever it finds.
func (s *Server) noteLimited(r *http.Request) {
	if route.CallerOf(r).KeyID != "" {
		return
	}
	proxy, found := s.proxies.UnlistedProxy(r)
	if !found {
		return
	}
	cause := fmt.Errorf("all requests through %s share one rate limit, and have reached it; "+
		"if that is your proxy, have it append to X-Forwarded-For and list it in SHELFRANK_TRUSTED_PROXIES", proxy)
	refusals, trouble := publicProxyRefusals, publicProxyTrouble
	if proxy.IsPrivate() || proxy.IsLoopback() || proxy.IsLinkLocalUnicast() || carrierNAT.Contains(proxy) {
		refusals, trouble = privateProxyRefusals, privateProxyTrouble
	}
	refusals.Inc()
	trouble.Note(r.Context(), cause)
}
