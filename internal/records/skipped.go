package records

import (
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var skipped = struct {
	sync.Mutex
	total *prometheus.CounterVec
	names map[string]prometheus.Counter
}{
	total: promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "shelfrank_events_skipped_total",
		Help: "Kafka records that were meant for somebody else, by eventType.",
	}, []string{"event_type"}),
	names: map[string]prometheus.Counter{},
}

// skip counts a record by the name of its type. Producers choose the names, so their number is capped.
func (d Decoder) skip(name string) {
	const maxNames, maxLength = 100, 64
	if d.repeating {
		return
	}
	skipped.Lock()
	defer skipped.Unlock()
	if name = name[:min(len(name), maxLength)]; skipped.names[name] == nil && len(skipped.names) >= maxNames {
		name = "(other)"
	}
	if skipped.names[name] == nil {
		name = strings.Clone(name)
		skipped.names[name] = skipped.total.WithLabelValues(strings.ToValidUTF8(name, "?"))
	}
	skipped.names[name].Inc()
}
