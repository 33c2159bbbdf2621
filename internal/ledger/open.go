package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// ErrOtherShop means that the database belongs to a shop with other settings.
var ErrOtherShop = errors.New("the settings do not match the stored data")

// Open returns a ledger that is ready for use. Without a time zone it takes the stored one.
func Open(ctx context.Context, pool *pgxpool.Pool, shop Shop) (*Ledger, error) {
	if shop.Timezone == "" {
		err := pool.QueryRow(ctx, `select timezone from ledger_head`).Scan(&shop.Timezone)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil, errors.New("the shop has no time zone yet: set SHELFRANK_TIMEZONE, for example to Europe/London")
		} else if err != nil {
			return nil, explainOpen(err)
		}
	}
	l, err := New(pool, shop)
	if err != nil {
		return nil, err
	}
	return l, l.claim(ctx)
}

// Await returns once the database is reachable and migrated, or with ErrOtherShop or postgres.ErrNewerSchema.
func (l *Ledger) Await(ctx context.Context) error {
	return ops.Retry(ctx, "open ledger", l.claim, ErrOtherShop, postgres.ErrNewerSchema)
}

// claim stores the shop's settings in a new ledger, and compares them with those of an old one.
func (l *Ledger) claim(ctx context.Context) error {
	if err := l.CheckNotRestoring(ctx); err != nil {
		return explainOpen(err)
	}
	var schema int
	if err := l.pool.QueryRow(ctx, `select `+postgres.SchemaQuery).Scan(&schema); err != nil {
		return explainOpen(err)
	}
	if err := postgres.CheckSchema(schema); err != nil {
		return err
	}
	_, err := l.pool.Exec(ctx, `
		with head as (
			insert into ledger_head (version, timezone, weights)
			select `+clockVersion+`, $1, $3 where not exists (select from ledger_head)
			on conflict do nothing returning version)
		insert into ledger_versions select version, $2 from head`, l.shop.Timezone, schema, ranking.BuiltInSignals.Weights(nil))
	if err != nil {
		return explainOpen(err)
	}
	var zone string
	if err := l.pool.QueryRow(ctx, `select timezone from ledger_head`).Scan(&zone); err != nil {
		return explainOpen(err)
	}
	if zone != l.shop.Timezone {
		return fmt.Errorf("%w: its days were counted in %s, but SHELFRANK_TIMEZONE is %s", ErrOtherShop, zone, l.shop.Timezone)
	}
	if err := l.setCurrency(ctx); err != nil {
		return err
	}
	return l.addBuiltInSignals(ctx)
}

func explainOpen(err error) error {
	if hasCode(err, undefinedTable) {
		return postgres.ErrOlderSchema
	}
	return fmt.Errorf("open ledger: %w", err)
}

// Ready returns nil if the ledger can be read. Its error is fit for a probe's answer.
func (l *Ledger) Ready(ctx context.Context) error {
	if _, err := l.Head(ctx); errors.Is(err, postgres.ErrNewerSchema) {
		return err
	} else if err != nil {
		return errors.New("cannot read the ledger in PostgreSQL")
	}
	return nil
}
