package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/shelfrank/shelfrank/bench/load"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// badges times a listing page's 48 badges, and a product's history, at 1M products: first at rest, and then while 20
// events of the mix and 20 price changes arrive each second. Each is asked for 20 times a second, in an open loop.
func (b *bench) badges(ctx context.Context) error {
	shop, markets, err := b.marketsShop(ctx, b.size(1_000_000))
	if err != nil {
		return err
	}
	defer shop.Close()
	if err := shop.Start(ctx, rig.API, rig.Consumer); err != nil {
		return err
	}
	person, trickle := shopper{markets}, seed.Traffic{Products: markets.Products, Mix: true, Visitors: true}.Source().WithPrices
	for _, r := range []request{{"48 badges", person.badges}, {"a history", person.history}} {
		ask := func(ctx context.Context) error { _, err := rig.Get(ctx, shop.URL+r.path()); return err }
		for range b.size(200) { // until every shelf's board has been asked for
			if err := ask(ctx); err != nil && !errors.Is(err, rig.ErrBusy) {
				return err
			}
		}
		p95 := func(label string, eventsPerSecond int, span time.Duration) func() (time.Duration, error) {
			return func() (time.Duration, error) {
				// Whatever came before is over, and the boards are in memory.
				if err := errors.Join(shop.AwaitBooked(ctx, shop.Topic.Sent), shop.Settle(ctx), ask(ctx)); err != nil {
					return 0, err
				}
				var latencies []time.Duration
				_, err := shop.Time(ctx, r.name+label, func() error {
					return whileStreaming(ctx, shop, eventsPerSecond, span, trickle, func() (err error) {
						latencies, err = load.OpenLoop(ctx, 20, span, ask)
						return err
					})
				})
				return report.Quantile(latencies, 0.95), err
			}
		}
		p95s, err := inTurns(b.runs, p95(" at rest", 0, b.span(5*time.Second)), p95(" under writes", trickleRate, b.span(steadySpan)))
		if err != nil {
			return err
		}
		work := fmt.Sprintf("p95 of %s at %s products, under 20 events and 20 price changes a second", r.name, report.Count(markets.Products))
		b.Slowdown(work, p95s[1], "at rest", p95s[0], 5)
	}
	return b.oneAddress(ctx, shop, person, trickle)
}

// oneAddress measures what a caller without a key costs who asks for a different board each time, under the same writes.
func (b *bench) oneAddress(ctx context.Context, shop *rig.Shop, person shopper, trickle eventStream) error {
	const everywhere = "/products/" + seed.Everywhere
	for _, r := range []request{
		{"a category's page", func() string { return "/rankings?size=100&" + person.anyBoard() + departmentFilter(rand.Int()) }},
		{"ranks of 100 products", func() string { return person.ranks(100) + "&" + person.anyBoard() }},
		{"a history", func() string { return person.history() + "?" + person.anyBoard() }},
		{"a product of 256 categories", func() string { return everywhere + "?" + person.anyBoard() }},
	} {
		api, err := shop.StartRole(ctx, rig.API, addressRateLimit)
		if err != nil {
			return err
		}
		if err := b.measureOneAddress(ctx, shop, api, trickle, r); err != nil {
			return err
		}
		api.Stop()
	}
	return nil
}
