package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/shelfrank/shelfrank/bench/load"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// request is a kind of request without a key. Its path differs each time, so that no stored answer serves.
type request struct {
	name string
	path func() string
}

// shopper makes the paths that a shop's pages ask for.
type shopper struct{ seed.Markets }

func anyOf(choices ...string) string { return choices[rand.IntN(len(choices))] }

func (s shopper) product() string { return fmt.Sprint(1 + rand.IntN(s.Products)) }

func (s shopper) ranks(count int) string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = s.product()
	}
	return "/ranks?productId=" + strings.Join(ids, "&productId=")
}

func (s shopper) badges() string  { return s.ranks(48) }
func (s shopper) history() string { return "/products/" + s.product() + "/history" }

// anyBoard names a board that holds today, of the whole shop or of one of its segments.
func (s shopper) anyBoard() string {
	return s.Query(anyOf("DAILY", "WEEKLY", "MONTHLY", "LAST_30_DAYS")) +
		anyOf("", fmt.Sprintf("&segment=market:m%02d", 1+rand.IntN(20)), "&segment=channel:"+anyOf("web", "app", "store"))
}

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
		p95s, err := inTurns(b.runs, p95(" at rest", 0, b.span(5*time.Second)), p95(" under writes", 40, b.span(steadySpan)))
		if err != nil {
			return err
		}
		work := fmt.Sprintf("p95 of %s at %s products, under 20 events and 20 price changes a second", r.name, report.Count(markets.Products))
		b.Slowdown(work, p95s[1], "at rest", p95s[0], 5)
	}
	return b.oneAddress(ctx, shop, person, trickle)
}

var addressCost = &report.Table{
	Title:   "What one address without a key costs the API, at its limit of 10 requests a second on a route",
	Columns: []string{"requests", "share of a core", "CPU for each", "refused or over 5 s"},
}

// oneAddress asks for a different board each time, under the same writes. Each route has a newly started API with
// the default limit, so the figures include summing boards that nobody has asked for. They start once the burst that
// callers without a key are allowed has been used up, and leave out PostgreSQL.
func (b *bench) oneAddress(ctx context.Context, shop *rig.Shop, person shopper, trickle eventStream) error {
	const everywhere = "/products/" + seed.Everywhere
	span := b.span(6 * time.Second)
	for _, r := range []request{
		{"a category's page", func() string { return "/rankings?size=100&" + person.anyBoard() + departmentFilter(rand.Int()) }},
		{"ranks of 100 products", func() string { return person.ranks(100) + "&" + person.anyBoard() }},
		{"a history", func() string { return person.history() + "?" + person.anyBoard() }},
		{"a product of 256 categories", func() string { return everywhere + "?" + person.anyBoard() }},
	} {
		api, err := shop.StartRole(ctx, rig.API, "SHELFRANK_RATE_LIMIT=600/1m")
		if err != nil {
			return err
		}
		var (
			answers []time.Duration
			refused atomic.Int64
		)
		walk := func() error {
			return whileStreaming(ctx, shop, 40, span, trickle, func() (err error) {
				answers, err = load.OpenLoop(ctx, 10, span, func(ctx context.Context) error {
					ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
					defer cancel()
					_, err := rig.Get(ctx, shop.URL+r.path())
					if errors.Is(err, rig.ErrBusy) || errors.Is(err, context.DeadlineExceeded) {
						refused.Add(1)
						return nil
					}
					return err
				})
				return err
			})
		}
		burstErr := walk()
		refused.Store(0)
		before, beforeErr := api.CPU(ctx)
		took, err := rig.Time(walk)
		after, afterErr := api.CPU(ctx)
		if err := errors.Join(burstErr, beforeErr, err, afterErr); err != nil {
			return err
		}
		api.Stop()
		used := after - before
		b.Add(addressCost, r.name, report.Number(100*used.Seconds()/took.Seconds())+"%",
			report.Duration(used/time.Duration(len(answers))), fmt.Sprintf("%d of %d", refused.Load(), len(answers)))
	}
	return nil
}
