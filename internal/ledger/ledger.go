// Package ledger keeps the one exact record of what was counted, in PostgreSQL.
// Every board is a projection of it.
//
// A Batch of events is booked in one transaction together with its positions. Likes, orders
// and catalog fields keep facts; a change of facts withdraws the old contribution and books
// the new one. All counts end as journal entries, which upkeep later packs.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Version numbers the changes to the ledger. It is the time of the change in microseconds,
// kept rising, so none is given out twice even after a restore from a backup.
type Version int64

// Shop are the ledger's settings. The time zone and the currency are stored with the data.
type Shop struct {
	Timezone    string
	Currency    string        // optional
	ViewIDsKept time.Duration // how long the ids and visitors of views are remembered; 7 days by default
	// Clock tells the shop's present, from which "today" and "this hour" follow. It is time.Now by default.
	Clock func() time.Time
}

// ErrOtherShop means that the database belongs to a shop with other settings.
var ErrOtherShop = errors.New("the settings do not match the stored data")

// Ledger is safe for concurrent use.
type Ledger struct {
	Calendar ranking.Calendar

	pool *pgxpool.Pool
	shop Shop

	// The last that were read.
	definitions atomic.Pointer[Definitions]
	rates       atomic.Pointer[rateTable]

	lastBatch atomic.Pointer[batchSize] // so that the next need not grow to that size step by step

	writing sync.Mutex // writers take turns at ledger_head anyway
	numbers numbers
	seen    seenHours
}

// New returns the ledger of a shop without touching the database. Call Await before using it.
func New(pool *pgxpool.Pool, shop Shop) (*Ledger, error) {
	calendar, err := ranking.NewCalendar(shop.Timezone)
	if err != nil {
		return nil, err
	}
	if shop.Currency = strings.ToUpper(shop.Currency); shop.Currency != "" && !event.IsCurrency(shop.Currency) {
		return nil, fmt.Errorf("the currency must be a code of three letters such as EUR, not %q", shop.Currency)
	}
	shop.ViewIDsKept = cmp.Or(shop.ViewIDsKept, 7*24*time.Hour)
	if shop.Clock == nil {
		shop.Clock = time.Now
	}
	return &Ledger{Calendar: calendar, pool: pool, shop: shop}, nil
}

// Now returns the time by the shop's clock.
func (l *Ledger) Now() time.Time { return l.shop.Clock() }

// Pool returns the connections, for packages that keep tables of their own beside the ledger's.
func (l *Ledger) Pool() *pgxpool.Pool { return l.pool }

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
	if err := l.CheckWhole(ctx); err != nil {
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

const clockVersion = `(extract(epoch from clock_timestamp()) * 1000000)::bigint`

// PostgreSQL's error codes.
const (
	undefinedTable   = "42P01"
	lockNotAvailable = "55P03"
)

func hasCode(err error, code string) bool {
	failure, found := errors.AsType[*pgconn.PgError](err)
	return found && failure.Code == code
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
