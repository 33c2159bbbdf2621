package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/bench/baseline"
	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/workflows"
)

// monthRows returns a copy of the kept table that the baselines read, and its length.
func (b *bench) monthRows(ctx context.Context, products int) (store *rig.Store, rows int, err error) {
	name := fmt.Sprint("month_rows_", products)
	if err := b.Keep(ctx, name, func(store *rig.Store) error { return baseline.LoadMonth(ctx, store, seed.Month(products)) }); err != nil {
		return nil, 0, err
	}
	if store, err = b.NewStore(ctx, name); err != nil {
		return nil, 0, err
	}
	return store, rows, store.Pool.QueryRow(ctx, `select count(*) from daily_rows`).Scan(&rows)
}

// month ranks 1M products from 10M daily rows, beside one tuned GROUP BY in PostgreSQL and the same query in
// DuckDB, which has the rows in memory. All boards must be equal.
//
// The nightly build is timed from the start of MonthlyRanking to its end, on a worker that has been running.
// A late view is booked before each, so that the published board is stale. Other weights are asked of
// /rankings/preview: cold is the first request to a newly started API, and warm the median of five more,
// each with weights that it has not seen.
func (b *bench) month(ctx context.Context) error {
	products := b.size(1_000_000)
	store, rows, err := b.monthRows(ctx, products)
	if err != nil {
		return err
	}
	defer store.Close()
	shop, err := b.monthShop(ctx, products)
	if err != nil {
		return err
	}
	defer shop.Close()
	if err := shop.Start(ctx, rig.Worker); err != nil {
		return err
	}
	groupBy, err := baseline.TuneGroupBy(ctx, store)
	if err != nil {
		return err
	}
	duckDB, err := baseline.OpenDuckDB(ctx, store, b.scratch)
	if err != nil {
		return err
	}
	defer duckDB.Close()

	var nightly, nightlySQL, cold, warm, otherSQL, otherDuckDB []time.Duration
	for range b.runs {
		built, err := buildMonth(ctx, shop)
		if err != nil {
			return err
		}
		api, err := shop.StartRole(ctx, rig.API)
		if err != nil {
			return err
		}
		previews, err := previewMonth(ctx, shop)
		if err != nil {
			return err
		}
		if built.top, err = shop.Board(ctx, rig.Top(seed.MonthQuery)); err != nil {
			return err
		}
		api.Stop()
		nightly, cold = append(nightly, built.took), append(cold, previews[0].took)
		warm = append(warm, report.Median(each(previews[1:], func(r ranked) time.Duration { return r.took })))

		nightlySQL = append(nightlySQL, built.repeat(ctx, groupBy.Month, &err))
		otherSQL = append(otherSQL, previews[0].repeat(ctx, groupBy.Month, &err))
		otherDuckDB = append(otherDuckDB, report.Median(each(previews[1:], func(r ranked) time.Duration { return r.repeat(ctx, duckDB.Month, &err) })))
		if err != nil {
			return err
		}
	}
	const sql, duck = "one tuned GROUP BY in PostgreSQL", "DuckDB with the data loaded"
	b.Times(fmt.Sprintf("the nightly month of %s products and %s daily rows", report.Count(products), report.Count(rows)), nightly, sql, nightlySQL, 10)
	b.Times("that month under other weights, cold", cold, sql, otherSQL, 25)
	b.Times("the same", cold, duck, otherDuckDB, 2)
	b.Times("that month under further weights, warm", warm, sql, otherSQL, 25)
	b.Times("the same", warm, duck, otherDuckDB, 2)
	return nil
}

// ranked is the product's board of the month under some weights.
type ranked struct {
	weights board.Weights
	top     board.Board
	took    time.Duration
}

// repeat returns how long a baseline takes for the same board. It adds any failure or difference to failures.
func (r ranked) repeat(ctx context.Context, month func(context.Context, board.Weights) (board.Board, error), failures *error) time.Duration {
	started := time.Now()
	theirs, err := month(ctx, r.weights)
	took := time.Since(started)
	*failures = errors.Join(*failures, err, r.top.Check(theirs))
	return took
}

func buildMonth(ctx context.Context, shop *rig.Shop) (built ranked, err error) {
	late := event.Event{Type: event.Viewed, ProductID: "latecomer", At: seed.MonthStart}
	if err := shop.Load(ctx, slices.Values([]event.Event{late})); err != nil {
		return built, err
	}
	built.weights = board.Default
	published, err := publishes(ctx, shop, func() (err error) {
		built.took, err = shop.Time(ctx, "nightly month", func() error {
			_, err := shop.Workflow(ctx, workflows.MonthlyRankingType, map[string]string{"date": seed.MonthDate})
			return err
		})
		return err
	})
	if err == nil && !published {
		err = errors.New("MonthlyRanking published nothing")
	}
	return built, err
}

// publishes reports whether any board was published during work.
func publishes(ctx context.Context, shop *rig.Shop, work func() error) (bool, error) {
	before, beforeErr := shop.Ledger.Head(ctx)
	err := work()
	after, afterErr := shop.Ledger.Head(ctx)
	return after.BoardsRevision != before.BoardsRevision, errors.Join(beforeErr, err, afterErr)
}

func previewMonth(ctx context.Context, shop *rig.Shop) ([]ranked, error) {
	previews := make([]ranked, 6)
	_, err := shop.Time(ctx, "other weights", func() (err error) {
		for i := 0; i < len(previews) && err == nil; i++ {
			p, n := &previews[i], int64(i+1)
			p.weights = board.Weights{View: board.Point / 100 * n, Like: board.Point / 2, Order: board.Point * (7 - n)}
			p.took, err = rig.Time(func() (err error) {
				p.top, err = shop.Board(ctx, "/rankings/preview?size=100&"+seed.MonthQuery+"&weights="+url.QueryEscape(p.weights.String()))
				return err
			})
		}
		return err
	})
	return previews, err
}
