package waitroom

import "github.com/prometheus/client_golang/prometheus"

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("shelfrank_room_"+name, help, append([]string{"room"}, labels...), nil)
}

var (
	waitingMetric  = describe("waiting", "Tickets in the line.")
	insideMetric   = describe("inside", "Passes that hold a slot.")
	capacityMetric = describe("capacity", "Slots in the room.")
	joinedMetric   = describe("joined_total", "Tickets given out.")
	admittedMetric = describe("admitted_total", "Tickets admitted.")
	endedMetric    = describe("ended_total", "Tickets ended, by reason.", "reason")
)

// Describe implements prometheus.Collector.
func (r *Rooms) Describe(out chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{waitingMetric, insideMetric, capacityMetric, joinedMetric, admittedMetric, endedMetric} {
		out <- metric
	}
}

// Collect implements prometheus.Collector. It reports whole rooms as Run last saw them,
// so every replica gives the same figures, and a scrape waits for no server.
func (r *Rooms) Collect(out chan<- prometheus.Metric) {
	for name, room := range r.knownRooms() {
		if room.Name == "" { // not yet seen in Redis
			continue
		}
		out <- prometheus.MustNewConstMetric(waitingMetric, prometheus.GaugeValue, float64(room.Waiting), name)
		out <- prometheus.MustNewConstMetric(insideMetric, prometheus.GaugeValue, float64(room.Inside), name)
		out <- prometheus.MustNewConstMetric(capacityMetric, prometheus.GaugeValue, float64(room.Capacity), name)
		out <- prometheus.MustNewConstMetric(joinedMetric, prometheus.CounterValue, float64(room.Joined), name)
		out <- prometheus.MustNewConstMetric(admittedMetric, prometheus.CounterValue, float64(room.Admitted), name)
		for reason, count := range room.Ended {
			out <- prometheus.MustNewConstMetric(endedMetric, prometheus.CounterValue, float64(count), name, string(reason))
		}
	}
}
