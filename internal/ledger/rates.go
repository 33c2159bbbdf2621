package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Rate says what one unit of a currency is worth in the shop's, from a day on.
type Rate struct {
	Currency string       `json:"currency"`
	From     ranking.Day  `json:"from"`
	Rate     ranking.Rate `json:"rate"`
}

// Rates returns every rate, by currency and day.
func (l *Ledger) Rates(ctx context.Context) ([]Rate, error) { return readRates(ctx, l.pool) }

func readRates(ctx context.Context, db Querier) ([]Rate, error) {
	rows, _ := db.Query(ctx, `select currency, from_day - date '1970-01-01', (rate * $1)::bigint from rates order by 1, 2`, int64(ranking.Parity))
	rates, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (r Rate, err error) {
		err = row.Scan(&r.Currency, (*int32)(&r.From), (*int64)(&r.Rate))
		return r, err
	})
	if err != nil {
		return nil, fmt.Errorf("read rates: %w", err)
	}
	return rates, nil
}

// rateTable holds each currency's rates by day.
type rateTable struct {
	version    Version // of the definitions
	calendar   ranking.Calendar
	byCurrency map[string][]Rate
}

// of is a facts.RateOf. A currency's first rate also serves the days before it.
func (t *rateTable) of(currency string, at int64) (ranking.Rate, bool) {
	rates := t.byCurrency[currency]
	if len(rates) == 0 {
		return 0, false
	}
	next, _ := slices.BinarySearchFunc(rates, t.calendar.Day(time.Unix(0, at))+1, func(r Rate, day ranking.Day) int { return int(r.From - day) })
	return rates[max(next-1, 0)].Rate, true
}

// ratesOf returns the rates that go with some definitions. They are many, so they are read only when an order needs them.
func (l *Ledger) ratesOf(ctx context.Context, db Querier, d *Definitions) (facts.RateOf, error) {
	if len(d.Rated) == 0 {
		return new(rateTable).of, nil
	}
	if known := l.rates.Load(); known != nil && known.version == d.version {
		return known.of, nil
	}
	rates, err := readRates(ctx, db)
	if err != nil {
		return nil, err
	}
	table := &rateTable{d.version, l.Calendar, map[string][]Rate{}}
	for _, r := range rates {
		table.byCurrency[r.Currency] = append(table.byCurrency[r.Currency], r)
	}
	l.rates.Store(table)
	return table.of, nil
}

// SetRates stores rates, of which no two may share a currency and a day, and returns how many were new or different.
// New orders count at them at once. Call Recount for those that are booked.
func (l *Ledger) SetRates(ctx context.Context, rates []Rate, actor string) (changed int, err error) {
	_, err = l.change(ctx, func(c *change) error {
		var isSet bool
		if err := c.tx.QueryRow(ctx, `select currency_is_set from ledger_head`).Scan(&isSet); err != nil {
			return err
		} else if !isSet {
			return Invalid{errors.New("a rate needs the shop's own currency: set SHELFRANK_CURRENCY, or pass --currency")}
		}
		currencies, days, values := make([]string, len(rates)), make([]time.Time, len(rates)), make([]string, len(rates))
		for i, r := range rates {
			if !event.IsCurrency(r.Currency) || r.Currency == c.Currency {
				return Invalid{fmt.Errorf("a rate is for a code of three letters other than the shop's %s, not for %.40q", c.Currency, r.Currency)}
			}
			currencies[i], days[i], values[i] = r.Currency, r.From.Time(), r.Rate.String()
		}
		// The subqueries see the rates as they were. One that comes before all others also serves the days before it.
		err := c.tx.QueryRow(ctx, `
			with changed as (
				insert into rates as r select * from unnest($1::text[], $2::date[], $3::text[]::numeric[])
				on conflict (currency, from_day) do update set rate = excluded.rate where r.rate <> excluded.rate
				returning currency, from_day),
			spans as (select currency, min(from_day) as first, max(from_day) as last from changed group by currency),
			recounts as (
				insert into rate_recounts (currency, first_day, last_day)
				select currency, case when exists (select from rates where currency = s.currency and from_day < s.first) then first else '-infinity' end,
				       coalesce((select min(from_day) - 1 from rates where currency = s.currency and from_day > s.last), 'infinity')
				from spans s)
			select count(*) from changed`, currencies, days, values).Scan(&changed)
		if err == nil && changed > 0 {
			subject := fmt.Sprintf("%d rates", changed)
			if len(rates) == 1 {
				subject = fmt.Sprintf("%s %s from %s", rates[0].Currency, rates[0].Rate, rates[0].From)
			}
			c.record(actor, "rates", subject)
			c.stampDefinitions()
		}
		return err
	})
	return changed, err
}
