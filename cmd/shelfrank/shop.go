package main

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type shopSettings struct {
	databaseSettings `embed:""`

	Timezone    timezone      `env:"SHELFRANK_TIMEZONE" placeholder:"ZONE" group:"Shop" help:"The shop's IANA time zone, such as Europe/London. It is stored with the data and cannot change. The api, consumer and worker require it; other commands use the stored one."`
	Currency    string        `env:"SHELFRANK_CURRENCY" placeholder:"CODE" group:"Shop" help:"The currency that revenue is counted in. Other currencies need an exchange rate. The default is the first currency that an event names."`
	ViewIDsKept time.Duration `name:"view-ids-kept" env:"SHELFRANK_VIEW_IDS_KEPT" default:"168h" group:"Shop" help:"How long the ids and visitors of views are remembered, so that a repeated view counts once."`
}

type timezone string

func (z timezone) Validate() (err error) {
	if z != "" {
		_, err = ranking.NewCalendar(string(z))
	}
	return err
}

func (s shopSettings) shop() ledger.Shop {
	return ledger.Shop{Timezone: string(s.Timezone), Currency: s.Currency, ViewIDsKept: s.ViewIDsKept}
}

// withLedger calls do with the shop's ledger, and closes it afterwards.
func (s shopSettings) withLedger(ctx context.Context, do func(*ledger.Ledger) error) error {
	l, pool, err := s.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	return do(l)
}

// withDefinitions is withLedger for a command that needs the shop's weights, signals, segments or lists.
func (s shopSettings) withDefinitions(ctx context.Context, do func(*ledger.Ledger, *ledger.Definitions) error) error {
	return s.withLedger(ctx, func(l *ledger.Ledger) error {
		shop, err := l.Definitions(ctx)
		if err != nil {
			return err
		}
		return do(l, shop)
	})
}

// openLedger is for commands that run once: it fails at once if the database is not ready. Close the pool.
func (s shopSettings) openLedger(ctx context.Context) (*ledger.Ledger, *pgxpool.Pool, error) {
	pool, err := s.pool(ctx)
	if err != nil {
		return nil, nil, err
	}
	l, err := ledger.Open(ctx, pool, s.shop())
	if err != nil {
		pool.Close()
		return nil, nil, err
	}
	return l, pool, nil
}

// newLedger is for roles, which start before the database does and then call Await. Close the pool.
func (s shopSettings) newLedger(ctx context.Context) (*ledger.Ledger, *pgxpool.Pool, error) {
	if s.Timezone == "" {
		return nil, nil, usageError("set the shop's time zone with --timezone or SHELFRANK_TIMEZONE, for example to Europe/London")
	}
	pool, err := s.pool(ctx)
	if err != nil {
		return nil, nil, err
	}
	l, err := ledger.New(pool, s.shop())
	if err != nil {
		pool.Close()
		return nil, nil, usageError("%w", err)
	}
	return l, pool, nil
}

type depthSettings struct {
	Depth depth `env:"SHELFRANK_DEPTH" default:"100" group:"Shop" help:"How many products a board lists, up to 10,000."`
}

type depth int

func (d depth) Validate() error {
	if d < 1 || d > 10_000 {
		return errors.New("must be between 1 and 10000")
	}
	return nil
}
