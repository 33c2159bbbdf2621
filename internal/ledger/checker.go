package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
)

// Checker checks one run of events by the shop's definitions. It asks PostgreSQL for those at most once, and only when
// an event depends on them, so a signal or a rate counts from the moment that it is added. It is for one goroutine.
type Checker struct {
	event.Rules
	// Timeout, if set, is for a caller that books nothing and must not wait for PostgreSQL. It then asks only before
	// it rejects an event, and goes by the definitions that it has if there is no answer in that time.
	Timeout time.Duration
	// AwaitEarlier, if set, returns once the events before these have been checked. It keeps a later currency from becoming the shop's.
	AwaitEarlier func()

	ledger    *Ledger
	isCurrent bool // it has asked for the definitions
}

// Checker returns a checker of live events that arrive now.
func (l *Ledger) Checker() *Checker {
	c := &Checker{Rules: event.Rules{Calendar: l.Calendar, Now: l.Now()}, ledger: l}
	if known := l.definitions.Load(); known != nil {
		c.Shop = known.Shop
	}
	return c
}

// Check is event.Rules.Check, and can also fail as the ledger does. The first currency to be booked becomes the shop's.
func (c *Checker) Check(ctx context.Context, d *event.Draft, arrived time.Time) (event.Event, error) {
	e, err := c.Rules.Check(d, arrived)
	var currency string // that booking e would claim for a shop that has none
	if c.Timeout == 0 {
		currency = e.BookedCurrency()
	}
	dependsOnDefinitions := currency != ""
	if err != nil {
		dependsOnDefinitions = dependsOnShop(err)
	}
	claimsCurrency := currency != "" && c.Shop.Currency == ""
	if !dependsOnDefinitions || c.isCurrent && !claimsCurrency {
		return e, err
	}

	if claimsCurrency && c.AwaitEarlier != nil {
		c.AwaitEarlier()
	}
	if err := c.refresh(ctx, currency); err != nil && c.Timeout == 0 {
		return event.Event{}, err
	}
	return c.Rules.Check(d, arrived)
}

// dependsOnShop reports whether newer definitions could accept an event that failed with err.
func dependsOnShop(err error) bool {
	rejection, isRejection := errors.AsType[*event.Rejection](err)
	return !isRejection || rejection.Field == event.Currency.String()
}

func (c *Checker) refresh(ctx context.Context, currency string) error {
	c.isCurrent = true
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	d, err := c.ledger.ClaimCurrency(ctx, currency)
	if err == nil {
		c.Shop = d.Shop
	}
	return err
}
