package api

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/shelfrank/shelfrank/api/route"
)

var (
	requestsTotal = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "shelfrank_http_requests_total",
		Help: "Requests answered, by route pattern and status.",
	}, []string{"method", "route", "status"})
	requestSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "shelfrank_http_request_duration_seconds",
		Help:    "Time to answer a request, by route pattern.",
		Buckets: []float64{.001, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10},
	}, []string{"method", "route"})
)

// routeMetrics are resolved once, to spare each request a lookup by labels.
type routeMetrics struct {
	byStatus *prometheus.CounterVec
	ok       prometheus.Counter
	seconds  prometheus.Observer
}

func newRouteMetrics(r route.Route) *routeMetrics {
	labels := prometheus.Labels{"method": r.Method, "route": r.Pattern}
	byStatus := requestsTotal.MustCurryWith(labels)
	return &routeMetrics{byStatus: byStatus, ok: byStatus.WithLabelValues("200"), seconds: requestSeconds.With(labels)}
}

func (m *routeMetrics) observe(status int, took time.Duration) {
	m.seconds.Observe(took.Seconds())
	if status == http.StatusOK {
		m.ok.Inc()
		return
	}
	m.byStatus.WithLabelValues(strconv.Itoa(status)).Inc()
}
