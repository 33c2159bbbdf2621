package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
)

// knownCurrency is read again every second, since a setting or an undone import can change it.
type knownCurrency struct {
	code string
	read time.Time
}

const noOrders = `not exists (select from order_facts) and not exists (select from coverage where kind = 'orders')`

// Currency returns the shop's currency, or "" while no setting or event has named one.
func (l *Ledger) Currency(ctx context.Context) (currency string, err error) {
	err = l.pool.QueryRow(ctx, `select coalesce(currency, '') from ledger_head`).Scan(&currency)
	return currency, err
}

// CheckCurrency returns an *event.Rejection if named is not the shop's currency.
// The first currency that is named becomes the shop's.
func (l *Ledger) CheckCurrency(ctx context.Context, named string) error {
	if named == "" {
		return nil
	}
	known := l.currency.Load()
	if known == nil || time.Since(known.read) > time.Second {
		if _, err := l.pool.Exec(ctx, `update ledger_head set currency = $1 where currency is null`, named); err != nil {
			return fmt.Errorf("store currency: %w", err)
		}
		stored, err := l.Currency(ctx)
		if err != nil {
			return fmt.Errorf("read currency: %w", err)
		}
		known = &knownCurrency{stored, time.Now()}
		l.currency.Store(known)
	}
	return event.CheckCurrency(named, known.code)
}

// setCurrency stores the setting. It outranks a currency that only an event named, which may have been
// a stray one, unless orders have been booked in that.
func (l *Ledger) setCurrency(ctx context.Context) error {
	if l.shop.Currency == "" {
		return nil
	}
	if _, err := l.pool.Exec(ctx, `
		update ledger_head set currency = $1, currency_is_set = true
		where not currency_is_set and (coalesce(currency, $1) = $1 or `+noOrders+`)`, l.shop.Currency); err != nil {
		return fmt.Errorf("store currency: %w", err)
	}
	stored, err := l.Currency(ctx)
	if err == nil && stored != l.shop.Currency {
		return fmt.Errorf("%w: its amounts are in %s, but SHELFRANK_CURRENCY is %s; "+
			"to relabel them without converting, run: update ledger_head set currency = '%[3]s'", ErrOtherShop, stored, l.shop.Currency)
	}
	return err
}

// ReleaseCurrency unsets a currency that an import gave the shop, once that import is undone and
// no order is left, so that a wrong first import does not make the right one a foreign currency.
func (l *Ledger) ReleaseCurrency(ctx context.Context) error {
	released, err := l.pool.Exec(ctx, `
		with giver as (
			update imports i set currency = null
			where currency is not null
			  and not exists (select from import_files where state = 'started' or import = i.id and state <> 'undone')
			  and `+noOrders+`
			returning id)
		update ledger_head set currency = null where not currency_is_set and exists (select from giver)`)
	if err != nil {
		return fmt.Errorf("release currency: %w", err)
	}
	if released.RowsAffected() > 0 {
		l.currency.Store(nil)
	}
	return nil
}
