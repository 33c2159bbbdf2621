// Package ledger keeps the one exact record of what was counted, in PostgreSQL.
// Every board is a projection of it.
//
// A Batch of events is booked in one transaction together with its positions. Likes, orders
// and catalog fields keep facts; a change of facts withdraws the old contribution and books
// the new one. All counts end as journal entries, which upkeep later packs.
//
// To follow one order, read in this order:
//
//   - batch.go gathers it with other events;
//   - change.go locks the ledger and takes the next version;
//   - book.go lists the steps of the transaction;
//   - orders.go loads the order's facts, has package facts apply the event, and stores them;
//   - delta.go appends the difference in counts to the journal;
//   - upkeep.go later packs the journal;
//   - read.go and follow.go give the counts to boards.
package ledger

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Shop are the ledger's settings. The time zone and the currency are stored with the data.
type Shop struct {
	Timezone    string
	Currency    string        // optional
	ViewIDsKept time.Duration // how long the ids and visitors of views are remembered; 7 days by default
	// Clock tells the shop's present, from which "today" and "this hour" follow. It is time.Now by default.
	Clock func() time.Time
}

// Ledger is safe for concurrent use.
type Ledger struct {
	Calendar ranking.Calendar

	pool *pgxpool.Pool
	shop Shop

	// The definitions and the rates that were read last.
	definitions atomic.Pointer[Definitions]
	rates       atomic.Pointer[rateTable]

	lastBatch atomic.Pointer[batchSize] // so that the next need not grow to that size step by step

	writing sync.Mutex // writers take turns at ledger_head anyway
	numbers productNumbers
	seen    seenHours
}

// New returns the ledger of a shop without touching the database. Call Await before using it.
func New(pool *pgxpool.Pool, shop Shop) (*Ledger, error) {
	calendar, err := ranking.NewCalendar(shop.Timezone)
	if err != nil {
		return nil, err
	}
	shop.Currency = strings.ToUpper(shop.Currency)
	if shop.Currency != "" && !event.IsCurrency(shop.Currency) {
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
