package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/internal/health"
)

func printStatus(out io.Writer, r health.Report, problems []string, zone *time.Location) error {
	t := newTable(out)
	server := func(name string, s health.Server, format string, args ...any) {
		if s.Up() {
			t.row(name, "up", fmt.Sprintf(format, args...))
		} else {
			t.row(name, "DOWN", "-")
		}
	}
	t.row("SERVER", "STATE", "DETAILS")
	server("PostgreSQL", r.Ledger.Server, "last change: %s, dead letters: %d, gaps: %d", shopClock(r.Ledger.ChangedAt, zone), r.Ledger.DeadLetters.Events, r.Ledger.DeadLetters.Gaps)
	server("Kafka", r.Kafka.Server, "consumers: %d, lag: %d%s", r.Kafka.Consumers, r.Kafka.Lag, either(r.Kafka.Estimated, " by the group's offsets", ""))
	server("Redis", r.Redis.Server, "-")
	server("Temporal", r.Temporal.Server, "%s", either(r.Temporal.HasWorker, "a worker is polling", "no worker"))

	section := func(rows int, headings ...any) {
		if rows > 0 {
			t.line("")
			t.row(headings...)
		}
	}
	section(len(r.Kafka.Partitions), "PARTITION", "BOOKED TO", "END", "LAG")
	for _, p := range r.Kafka.Partitions {
		t.row(p.Topic+"/"+strconv.Itoa(int(p.Partition)), p.Position, p.End, p.Lag)
	}
	section(len(r.Redis.Boards), "LIVE BOARD", "STATE", "BEHIND")
	for _, b := range r.Redis.Boards {
		t.row(b.Name, either(b.Ready, "ready", "missing"), orDash(b.Behind))
	}
	section(len(r.Ledger.Published), "PUBLISHED", "NEWEST", "AGE", "STALE", "MISSING", "LONGEST WAIT")
	for _, p := range r.Ledger.Published {
		t.row(p.Period, cmp.Or(p.Newest, "-"), either(p.Newest != "", p.Age.String(), "-"), p.Stale, p.Missing, either(p.Longest != "", p.Wait.String(), "-"))
	}
	section(len(r.Temporal.Schedules), "SCHEDULE", "STATE", "LAST RUN", "NEXT RUN")
	for _, s := range r.Temporal.Schedules {
		t.row(s.ID, s.State, shopClock(s.LastRun, zone), shopClock(s.NextRun, zone))
	}
	section(len(r.Ledger.Feeds), "FEED", "TO", "STATE", "SYNCED")
	for _, f := range r.Ledger.Feeds {
		t.row(f.Name, f.Destination, either(f.Error == "", "ok", "FAILING"), shopClock(f.SyncedAt, zone))
	}
	section(len(r.Ledger.Troubles), "FAILING TASK", "ROLE", "HOST", "SINCE", "ERROR")
	for _, f := range r.Ledger.Troubles {
		t.row(f.Task, f.Role, f.Host, shopClock(f.Since, zone), f.Error)
	}

	t.line("\n" + either(len(problems) == 0, "Healthy.", "Unhealthy:"))
	for _, problem := range problems {
		t.row("  - " + problem)
	}
	return t.Flush()
}
