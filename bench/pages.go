package main

import (
	"context"
	"errors"
	"net/http/httptest"
	"time"

	"github.com/shelfrank/shelfrank/bench/baseline"
	"github.com/shelfrank/shelfrank/bench/load"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// pages has wrk ask for today's top 20 of 100,000 products, over 64 connections and without a key. With the
// limiter off, the baseline is net/http writing the very bytes of shelfrank's page. With it on, at a limit that
// is never reached, the baseline makes each page from Redis and PostgreSQL and has no limiter.
func (b *bench) pages(ctx context.Context) error {
	shop, err := b.NewShop(ctx, rig.Empty)
	if err != nil {
		return err
	}
	defer shop.Close()
	source := seed.Traffic{Products: b.size(100_000)}.Source()
	if err := openShop(ctx, shop, source, max(50_000, b.size(300_000)), seed.Catalog(source.Products)); err != nil {
		return err
	}
	limited := shop.URL + "/rankings"
	if _, err := shop.StartRole(ctx, rig.API, "SHELFRANK_RATE_LIMIT=off"); err != nil {
		return err
	}
	unlimited := shop.URL + "/rankings"

	body, err := rig.Get(ctx, unlimited)
	if err != nil {
		return err
	}
	fixed := httptest.NewServer(baseline.FixedBytes(body))
	defer fixed.Close()
	store, err := b.NewStore(ctx, rig.Empty)
	if err != nil {
		return err
	}
	defer store.Close()
	handler, err := baseline.NewLookups(ctx, store, seed.Catalog(source.Products), source.Today)
	if err != nil {
		return err
	}
	lookups := httptest.NewServer(handler)
	defer lookups.Close()

	want, span := source.Today.Top()[:20], b.span(3*time.Second)
	saturate := func(url string) func() (float64, error) {
		return func() (float64, error) {
			got, err := rig.PublicBoard(ctx, url)
			if err := errors.Join(err, got.Check(want)); err != nil {
				return 0, err
			}
			return load.Saturate(ctx, url, span)
		}
	}
	profiled := func(label, url string) func() (float64, error) {
		return func() (rate float64, err error) {
			_, err = shop.Time(ctx, label, func() error { rate, err = saturate(url)(); return err })
			return rate, err
		}
	}
	rates, err := inTurns(b.runs, profiled("page", unlimited), saturate(fixed.URL), profiled("limited page", limited), saturate(lookups.URL))
	if err != nil {
		return err
	}
	b.Rates("a top-20 page of "+report.Count(len(body))+" bytes", rates[0], "net/http serving those bytes", rates[1], 0.8)
	b.Rates("the same with the limiter on", rates[2], "Redis and SQL for each request", rates[3], 4)
	return nil
}
