package testshop

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
)

// Markets is a shop that takes the traffic of oracle.Generator.WithMarkets. It remembers its settings for the oracle.
type Markets struct {
	Ledger  *ledger.Ledger
	Weights oracle.Weights
	rates   oracle.Rates
}

// OpenMarkets gives a migrated shop its currency, the signal share, weights for all signals, and rates from yesterday on.
func OpenMarkets(ctx context.Context, pool *pgxpool.Pool, zone string) (*Markets, error) {
	l, err := ledger.Open(ctx, pool, ledger.Shop{Timezone: zone, Currency: oracle.Currency})
	if err != nil {
		return nil, err
	}
	m := &Markets{Ledger: l, Weights: oracle.DefaultWeights, rates: oracle.Rates{}}
	m.Weights.Cart, m.Weights.Share = "0.3", "0.05"
	added := l.AddSignal(ctx, "share", oracle.Shared, "test")
	_, err = l.SetWeights(ctx, m.Weights.String(), "test")
	for _, currency := range oracle.ForeignCurrencies {
		m.rates[currency] = map[string]string{}
		err = errors.Join(err, m.SetRate(ctx, currency, l.Calendar.Day(time.Now())-1, "0.85"))
	}
	return m, errors.Join(added, err)
}

// SetRate sets a rate and counts its days again. After an error, call it again with the same rate.
func (m *Markets) SetRate(ctx context.Context, currency string, from ranking.Day, text string) error {
	m.rates[currency][from.String()] = text
	rate, err := ranking.ParseRate(text)
	if err == nil {
		_, err = m.Ledger.SetRates(ctx, []ledger.Rate{{Currency: currency, From: from, Rate: rate}}, "test")
	}
	if err == nil {
		_, err = m.Ledger.Recount(ctx)
	}
	return err
}

// Oracle returns what the shop should make of some events.
func (m *Markets) Oracle(events []oracle.Event) *oracle.Shop {
	shop := oracle.NewWithRates(m.Ledger.Calendar.Zone, events, m.rates)
	shop.Weights = m.Weights
	return shop
}

// CountColumns spells the columns of a view of metrics as oracle.Counts does.
const CountColumns = `format('views=%s likes=%s orders=%s units=%s revenue=%s', view_count, like_count, order_count, units, trim_scale(order_amount))`

// labels spells the segment of a view's row as the oracle does.
const labels = `(select string_agg(key || ':' || value, ',' order by key collate "C") from jsonb_each_text(segment))`

// CompareViews returns an error unless the analysts' views of segments and signals are as the oracle has them.
func (m *Markets) CompareViews(ctx context.Context, shop *oracle.Shop) (compared int, err error) {
	const query = `
		select concat_ws(' ', '', metric_date, product_id, signal, count) from product_signals_daily
		union all select concat_ws(' ', ` + labels + `, metric_date, product_id, signal, count) from product_segment_signals_daily
		union all select concat_ws(' ', ` + labels + `, metric_date, product_id, ` + CountColumns + `) from product_segment_metrics_daily`
	var want []string
	parts := shop.BySegment()
	parts[""] = shop
	for segment, part := range parts {
		for date, products := range part.Daily() {
			for id, counts := range products {
				for signal, count := range counts.Signals() {
					want = append(want, fmt.Sprintf("%s %s %s %s %d", segment, date, id, signal, count))
				}
				if segment != "" && counts.String() != (oracle.Counts{}).String() {
					want = append(want, fmt.Sprintf("%s %s %s %s", segment, date, id, counts))
				}
			}
		}
	}
	return m.compareRows(ctx, "segments and signals", query, want)
}

// CompareFamilyViews does the same for the views of the catalog and of top parents. Orders must have been counted again.
func (m *Markets) CompareFamilyViews(ctx context.Context, shop *oracle.Shop) (compared int, err error) {
	const query = `
		select concat_ws(' ', '', metric_date, product_id, ` + CountColumns + `) from parent_metrics_daily
		union all select concat_ws(' ', ` + labels + `, metric_date, product_id, ` + CountColumns + `) from parent_segment_metrics_daily
		union all select format('%s of %s by %s in [%s]', product_id, top_parent_id, brand,
			(select string_agg(distinct c collate "C", ' ' order by c collate "C") from unnest(categories) c))
		from product_catalog where product_id = any($1)`
	var ids, want []string
	for id := range shop.Catalog {
		groups := shop.Grouped(id)
		ids, want = append(ids, id), append(want, fmt.Sprintf("%s of %s by %s in %v", id, shop.Owner(id), groups.Text("brandName"), groups.Categories()))
	}
	shop = shop.ByParent().Metrics()
	parts := shop.BySegment()
	parts[""] = shop
	for segment, part := range parts {
		for date, products := range part.Daily() {
			for id, counts := range products {
				want = append(want, fmt.Sprintf("%s %s %s %s", segment, date, id, counts))
			}
		}
	}
	return m.compareRows(ctx, "the catalog and top parents", query, want, ids)
}

func (m *Markets) compareRows(ctx context.Context, subject, query string, want []string, args ...any) (compared int, err error) {
	rows, _ := m.Ledger.Pool().Query(ctx, query, args...)
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return 0, err
	}
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		return 0, fmt.Errorf("the views of %s (-want +got):\n%.4000s", subject, diff)
	}
	return len(got), nil
}
