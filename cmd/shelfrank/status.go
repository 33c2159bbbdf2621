package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
)

type statusCmd struct {
	Format            string        `enum:"table,json" default:"table" help:"table or json."`
	MaxLag            int64         `env:"SHELFRANK_MAX_LAG" placeholder:"RECORDS" help:"Report a problem when more Kafka records than this wait to be counted. The default is 100000."`
	MaxBoardWait      time.Duration `env:"SHELFRANK_MAX_BOARD_WAIT" placeholder:"DURATION" help:"Report a problem when a weekly or monthly board has waited longer than this to be built. The default is 15m."`
	Timeout           time.Duration `env:"SHELFRANK_STATUS_TIMEOUT" default:"3s" help:"How long to wait for each server."`
	shopSettings      `embed:""`
	namespaceSettings `embed:""`
	kafkaSettings     `embed:""`
	redisSettings     `embed:""`
	temporalSettings  `embed:""`
}

func (*statusCmd) Help() string {
	return `Exits with 1 if anything needs attention. If a server is down, the others are still checked.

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
	kafka, err := c.kafkaClient()
	if err != nil {
		return report, nil, err
	}
	defer kafka.Close()

	opening, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	l, openErr := ledger.Open(opening, pool, c.shop())
	if errors.Is(openErr, ledger.ErrOtherShop) {
		return report, nil, openErr
	} else if openErr != nil {
		if l, err = ledger.New(pool, ledger.Shop{Timezone: cmp.Or(string(c.Timezone), "UTC")}); err != nil {
			return report, nil, err
		}
	}
	report = health.Checker{
		Ledger: l, Live: live.New(rdb, c.Namespace.redisPrefix()),
		Kafka: kafka, Topics: c.Kafka.Topics, Group: c.Namespace.consumerGroup(),
		Temporal: temporal, Namespace: c.Namespace.names(), Timeout: c.Timeout,
	}.Check(ctx)
	if openErr != nil {
		report.Ledger = health.Ledger{Server: health.Down(openErr)}
		if c.Timezone == "" {
			report.Redis.Boards = nil // which day it is in the shop is unknown
		}
	}
	return report, l.Calendar.Zone, nil
}
