package ledger

import (
	"context"
	"fmt"
)

const noOrders = `not exists (select from order_facts) and not exists (select from coverage where kind = 'orders')`

// Currency returns the shop's currency, or "" while no setting or event has named one.
func (l *Ledger) Currency(ctx context.Context) (currency string, err error) {
	err = l.pool.QueryRow(ctx, `select coalesce(currency, '') from ledger_head`).Scan(&currency)
	return currency, err
}

// ClaimCurrency makes a currency the shop's if it has none, and returns the definitions. An empty one claims nothing.
func (l *Ledger) ClaimCurrency(ctx context.Context, currency string) (*Definitions, error) {
	d, err := l.Definitions(ctx)
	if err != nil || d.Currency != "" || currency == "" {
		return d, err
	}
	if _, err := l.pool.Exec(ctx, `update ledger_head set currency = $1 where currency is null`, currency); err != nil {
		return nil, fmt.Errorf("store currency: %w", err)
	}
	return l.Definitions(ctx)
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

// ReleaseCurrency unsets a currency that no setting gave, if no order is left. It reports whether the shop has none now.
func (l *Ledger) ReleaseCurrency(ctx context.Context) (released bool, err error) {
	updated, err := l.pool.Exec(ctx, `update ledger_head set currency = null where not currency_is_set and `+noOrders)
	if err != nil {
		return false, fmt.Errorf("release currency: %w", err)
	}
	return updated.RowsAffected() > 0, nil
}
