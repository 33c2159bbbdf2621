package main

import (
	"context"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/bench/baseline"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/event"
)

// feeds sends a list of 1M products to Meilisearch, once. The first sync changes every document, and stands beside the
// index's own loading of those documents, and of that field alone. Then 1,000 products become the most popular, and the index must sort them first.
// The worker's memory is its peak over all that and over building the boards before and after.
func (b *bench) feeds(ctx context.Context) error {
	products, changes := b.size(1_000_000), min(1000, b.size(100_000))
	dir, err := os.MkdirTemp(b.scratch, "meilisearch")
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx) // which ends Meilisearch
	defer stop()
	index, err := baseline.StartMeilisearch(ctx, dir)
	if err != nil {
		return err
	}
	defer index.Kill()
	loading, err := index.Load(ctx, products)
	if err != nil {
		return err
	}
	shop, err := b.NewShop(ctx, rig.Empty)
	if err != nil {
		return err
	}
	defer shop.Close()
	now, once := time.Now(), func(int) int { return 1 }
	earlier := viewsOf(products, now.AddDate(0, 0, -1), func(product int) int { return 1 + product%3 })
	if err := shop.Load(ctx, seed.Catalog(products), earlier, viewsOf(products, now, once)); err != nil {
		return err
	}
	worker, err := shop.StartRole(ctx, rig.Worker)
	if err != nil {
		return err
	}
	if err := shop.Refresh(ctx); err != nil {
		return err
	}
	peakBefore := rig.PeakMemory(worker.PID())
	_, err = shop.Run(ctx, "feeds", "add", "search", "--list", "popular", "--every", "24h", "--to", "meilisearch", "--url", index.URL, "--index", "products", "--field", "popularity")
	if err != nil {
		return err
	}
	sync := func() error { _, err := shop.Run(ctx, "feeds", "sync", "search"); return err }

	full, err := shop.Time(ctx, "feeds in full", sync)
	if err != nil {
		return err
	}
	if err := shop.Load(ctx, viewsOf(changes, now, func(int) int { return 5 })); err != nil {
		return err
	}
	partial, err := shop.Time(ctx, "feeds of changes", sync)
	if err != nil {
		return err
	}
	idle, err := rig.Time(sync)
	if err != nil {
		return err
	}
	if err := shop.Refresh(ctx); err != nil {
		return err
	}
	sent, err := worker.Metric(ctx, `shelfrank_feed_sent_total{feed="search",outcome="applied"}`)
	if err != nil {
		return err
	}
	top, err := index.Top(ctx, changes)
	if err != nil {
		return err
	}
	if len(top) != changes || slices.ContainsFunc(top, func(id string) bool { n, _ := strconv.Atoi(id); return n > changes }) {
		return fmt.Errorf("the index does not sort the %d changed products first", changes)
	}
	updating, err := index.Update(ctx, products)
	if err != nil {
		return err
	}
	var stored int64
	if err := shop.Pool.QueryRow(ctx, `select pg_total_relation_size('feed_pages')`).Scan(&stored); err != nil {
		return err
	}

	b.Times("a feed's full sync of "+report.Count(products)+" products", []time.Duration{full}, "Meilisearch's own bulk loading", []time.Duration{loading}, 1)
	b.Times("the same", []time.Duration{full}, "its own bulk update of that field", []time.Duration{updating}, 1)
	b.AtMost("peak memory of the worker, with that feed", []float64{float64(rig.PeakMemory(worker.PID()))}, memoryLimit, func(bytes float64) string { return report.Megabytes(int64(bytes)) })
	b.Figure("its peak before the feed, and the record of what was sent", report.Megabytes(peakBefore)+", "+report.Megabytes(stored))
	b.AtMost("documents sent after "+report.Count(changes)+" changes", []float64{sent - float64(products)}, 1.1*float64(changes), report.Number)
	b.Figure("that sync, and one without changes", report.Duration(partial)+", "+report.Duration(idle))
	return nil
}

// viewsOf makes some views of each product from 1 to last.
func viewsOf(last int, at time.Time, count func(product int) int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for product := 1; product <= last; product++ {
			for range count(product) {
				if !yield(event.Event{Type: event.Viewed, At: at, ProductID: strconv.Itoa(product)}) {
					return
				}
			}
		}
	}
}
