package health

import (
	"context"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/shelfrank/shelfrank/internal/ops"
)

const (
	checkPause = 15 * time.Second
	// After a start or an outage, the gauges follow sooner.
	recheckPause = 2 * time.Second
)

// Monitor checks again and again, and is a prometheus.Collector of the last report, so a scrape waits for no server.
type Monitor struct {
	Checker Checker

	last atomic.Pointer[Report]
}

// Run checks until ctx ends. It shares nothing with a role's work, so it goes on while that is blocked.
func (m *Monitor) Run(ctx context.Context) {
	for {
		report := m.Checker.Check(ctx)
		m.last.Store(&report)
		pause := checkPause
		for _, server := range report.servers() {
			if !server.Up() {
				pause = recheckPause
			}
		}
		if ops.Sleep(ctx, pause) != nil {
			return
		}
	}
}

func (r Report) servers() map[string]Server {
	servers := map[string]Server{"postgres": r.Ledger.Server}
	if r.Redis != nil {
		servers["redis"] = r.Redis.Server
	}
	if r.Kafka != nil {
		servers["kafka"] = r.Kafka.Server
	}
	if r.Temporal != nil {
		servers["temporal"] = r.Temporal.Server
	}
	return servers
}

var described []*prometheus.Desc

func describe(name, help string, labels ...string) *prometheus.Desc {
	desc := prometheus.NewDesc(name, help, labels, nil)
	described = append(described, desc)
	return desc
}

var (
	serverUp       = describe("shelfrank_server_up", "1 if this process's last check reached the server.", "server")
	deadLetters    = describe("shelfrank_dead_letters", "Rejected events that are kept.")
	openGaps       = describe("shelfrank_kafka_gaps_open", "Reports of records that Kafka lost, which nobody has acknowledged.")
	boardAge       = describe("shelfrank_published_board_age_seconds", "Time since the period's newest board was built.", "period")
	boardsWaiting  = describe("shelfrank_published_boards_waiting", "Boards that wait for a build, because they are stale or missing.", "period", "state")
	boardWait      = describe("shelfrank_published_board_wait_seconds", "The longest that a stale or missing board has waited for its build.", "period")
	liveReady      = describe("shelfrank_live_board_ready", "1 if the board is whole in Redis.", "board")
	liveBehind     = describe("shelfrank_live_board_behind_seconds", "For how long the ledger has been ahead of the board.", "board")
	lag            = describe("shelfrank_kafka_lag_records", "Records between the booked position and the end of the log.", "topic", "partition")
	position       = describe("shelfrank_kafka_position", "The offset up to which the partition is booked.", "topic", "partition")
	feedFailing    = describe("shelfrank_feed_failing", "1 if the feed's last attempt failed.", "feed")
	feedOverdue    = describe("shelfrank_feed_overdue_seconds", "Time since the feed's next sync was due.", "feed")
	scheduleActive = describe("shelfrank_schedule_active", "1 unless the schedule is paused or missing.", "schedule")
)

// Describe implements prometheus.Collector.
func (*Monitor) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range described {
		out <- desc
	}
}

// Collect implements prometheus.Collector. What is unknown is left out, never reported as 0.
func (m *Monitor) Collect(out chan<- prometheus.Metric) {
	r := m.last.Load()
	if r == nil {
		return
	}
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	for name, server := range r.servers() {
		gauge(serverUp, oneIf(server.Up()), name)
	}
	if r.Ledger.Up() {
		gauge(deadLetters, float64(r.Ledger.DeadLetters.Events))
		gauge(openGaps, float64(r.Ledger.DeadLetters.Gaps))
	}
	for _, p := range r.Ledger.Published {
		if p.Newest != "" {
			gauge(boardAge, float64(p.Age), string(p.Period))
		}
		gauge(boardsWaiting, float64(p.Stale), string(p.Period), "stale")
		gauge(boardsWaiting, float64(p.Missing), string(p.Period), "missing")
		gauge(boardWait, float64(p.Wait), string(p.Period))
	}
	for _, f := range r.Ledger.Feeds {
		gauge(feedFailing, oneIf(f.Error != ""), f.Name)
		gauge(feedOverdue, float64(f.Overdue), f.Name)
	}
	if r.Redis != nil {
		for _, board := range r.Redis.Boards {
			if gauge(liveReady, oneIf(board.Ready), board.Name); board.Behind != nil {
				gauge(liveBehind, float64(*board.Behind), board.Name)
			}
		}
	}
	if r.Kafka != nil {
		for _, p := range r.Kafka.Partitions {
			gauge(lag, float64(p.Lag), p.Topic, strconv.Itoa(int(p.Partition)))
			gauge(position, float64(p.Position), p.Topic, strconv.Itoa(int(p.Partition)))
		}
	}
	if r.Temporal != nil {
		for _, s := range r.Temporal.Schedules {
			gauge(scheduleActive, oneIf(s.State == Active), s.ID)
		}
	}
}

func oneIf(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}
