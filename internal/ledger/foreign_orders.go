package ledger

import (
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// foreignOrders are rows of foreign_orders, which finds the orders in a currency and a span of days when a rate changes.
type foreignOrders struct {
	currencies, ids []string
	days            []time.Time
}

func (f *foreignOrders) add(id string, rates []facts.AppliedRate, calendar ranking.Calendar) {
	for _, r := range rates {
		f.currencies = append(f.currencies, r.Currency)
		f.days = append(f.days, calendar.Day(time.Unix(0, r.At)).Time())
		f.ids = append(f.ids, id)
	}
}

// queue replaces the orders' earlier rows by these.
func (f *foreignOrders) queue(writes *pgx.Batch, before *foreignOrders) {
	if len(before.ids) > 0 {
		writes.Queue(`
			delete from foreign_orders o using unnest($1::text[], $2::date[], $3::text[]) old (currency, day, id)
			where (o.currency, o.day, o.id) = (old.currency, old.day, old.id)`, before.currencies, before.days, before.ids)
	}
	if len(f.ids) > 0 {
		writes.Queue(`insert into foreign_orders select * from unnest($1::text[], $2::date[], $3::text[]) on conflict do nothing`, f.currencies, f.days, f.ids)
	}
}
