package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
)

type statusCmd struct {
	Format            string        `enum:"table,json" default:"table" help:"table or json."`
	MaxLag            int64         `env:"SHELFRANK_MAX_LAG" placeholder:"RECORDS" help:"The most unbooked records that are healthy; 100000 if not set."`
	MaxBoardWait      time.Duration `env:"SHELFRANK_MAX_BOARD_WAIT" placeholder:"DURATION" help:"The longest that a weekly or monthly board may wait for its build; 15m if not set."`
	Timeout           time.Duration `env:"SHELFRANK_STATUS_TIMEOUT" default:"3s" help:"How long to wait for each server."`
	shopSettings      `embed:""`
	namespaceSettings `embed:""`
	kafkaSettings     `embed:""`
	redisSettings     `embed:""`
	temporalSettings  `embed:""`
}

func (*statusCmd) Help() string {
	return `Exits with 1 if anything needs attention. A server that is down hides only its own part.

	shelfrank status
	shelfrank status --format json | jq .kafka.lag`
}

func (c *statusCmd) Run(ctx context.Context, out io.Writer) error {
	if c.Timeout <= 0 || c.MaxLag < 0 || c.MaxBoardWait < 0 {
		return usageError("--timeout, --max-lag and --max-board-wait must be above 0")
	}
	report, zone, err := c.check(ctx)
	if err != nil {
		return err
	}
	limits := health.DefaultLimits
	limits.Lag, limits.BoardWait = cmp.Or(c.MaxLag, limits.Lag), cmp.Or(c.MaxBoardWait, limits.BoardWait)
	problems := report.Problems(limits)
	if c.Format == "json" {
		err = printJSON(out, struct {
			Healthy  bool     `json:"healthy"`
			Problems []string `json:"problems"`
			health.Report
		}{len(problems) == 0, problems, report})
	} else {
		err = printStatus(out, report, problems, zone)
	}
	if err == nil && len(problems) > 0 {
		return &exitError{status: exitFailed}
	}
	return err
}

func (c *statusCmd) check(ctx context.Context) (report health.Report, zone *time.Location, err error) {
	pool, err := c.pool(ctx)
	if err != nil {
		return report, nil, err
	}
	defer pool.Close()
	rdb, err := c.Redis.Client()
	if err != nil {
		return report, nil, usageError("%w", err)
	}
	defer func() { _ = rdb.Close() }()
	temporal, err := c.Temporal.Client()
	if err != nil {
		return report, nil, usageError("%w", err)
	}
	defer temporal.Close()
	options, err := c.Kafka.Options()
	if err != nil {
		return report, nil, usageError("%w", err)
	}
	kafka, err := kgo.NewClient(options...)
	if err != nil {
		return report, nil, usageError("kafka: %w", err)
	}
	defer kafka.Close()

	opening, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	l, unopened := ledger.Open(opening, pool, c.shop())
	if errors.Is(unopened, ledger.ErrOtherShop) {
		return report, nil, unopened
	} else if unopened != nil {
		if l, err = ledger.New(pool, ledger.Shop{Timezone: cmp.Or(string(c.Timezone), "UTC")}); err != nil {
			return report, nil, err
		}
	}
	report = health.Checker{
		Ledger: l, Live: live.New(rdb, c.Namespace.redisPrefix()),
		Kafka: kafka, Topics: c.Kafka.Topics, Group: c.Namespace.names().Name("shelfrank"),
		Temporal: temporal, Namespace: c.Namespace.names(), Patience: c.Timeout,
	}.Check(ctx)
	if unopened != nil {
		report.Ledger = health.Ledger{Server: health.Down(unopened)}
		if c.Timezone == "" {
			report.Redis.Boards = nil // which day it is in the shop is unknown
		}
	}
	return report, l.Calendar.Zone, nil
}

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

func shopClock(t time.Time, zone *time.Location) string {
	return either(t.IsZero(), "-", t.In(zone).Format(time.DateTime))
}

func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}
