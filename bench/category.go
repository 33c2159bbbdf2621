package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/bench/load"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// category asks for the month's page of departments that nobody has asked for, each a fiftieth of 1M products,
// while 1,000 stock changes a second arrive on Kafka. Every run has a newly started API, so its first page
// also has to sum the month. Afterwards a department's board must leave out exactly what is sold out, no live
// board may have been written from scratch, and RefreshRankings must find nothing to publish.
func (b *bench) category(ctx context.Context) error {
	products := b.size(1_000_000)
	shop, err := b.monthShop(ctx, products)
	if err != nil {
		return err
	}
	defer shop.Close()
	if err := openShop(ctx, shop, seed.Traffic{Products: products}.Source(), b.size(100_000)); err != nil {
		return err
	}
	api, consumer := shop.Roles()[0], shop.Roles()[1]
	refresh := func() error { return shop.Refresh(ctx) }
	if err := shop.Start(ctx, rig.Worker); err != nil {
		return err
	}
	if err := refresh(); err != nil {
		return err
	}
	const fills = "shelfrank_live_board_fills_total"
	fillsBefore, err := consumer.Metric(ctx, fills)
	if err != nil {
		return err
	}

	stock, hour := seed.NewStock(products), time.Now().Hour()
	var first, further []time.Duration
	for range b.runs {
		api.Stop()
		if err := api.Start(ctx); err != nil {
			return err
		}
		var pages []time.Duration
		if _, err := shop.Time(ctx, "category", func() (err error) { pages, err = b.coldPages(ctx, shop, stock); return err }); err != nil {
			return err
		}
		first, further = append(first, pages[0]), append(further, slices.Max(pages[1:]))
	}

	want := seed.MonthTally(products, func(p int) bool { return seed.Department(p) == seed.Department(1) && !stock.SoldOut[strconv.Itoa(p)] })
	if err := shop.AwaitPublic(ctx, departmentQuery(1), want.Top()); err != nil {
		return err
	}
	fillsAfter, err := consumer.Metric(ctx, fills)
	if err != nil {
		return err
	}
	published, err := publishes(ctx, shop, refresh)
	if err != nil {
		return err
	}
	if newHour := time.Now().Hour() != hour; published || fillsAfter > fillsBefore && !newHour {
		return fmt.Errorf("stock changes rebuilt boards: %v live ones; weeks or months: %t", fillsAfter-fillsBefore, published)
	}
	b.Limit("a new API's first category page at "+report.Count(products)+" products, under 1,000 stock changes a second; nothing rebuilt", first, 500*time.Millisecond)
	b.Limit("the slowest of 19 more cold categories", further, 500*time.Millisecond)
	return nil
}

func departmentFilter(n int) string { return "&category=" + url.QueryEscape(seed.Department(n)) }

func departmentQuery(n int) string { return seed.MonthQuery + departmentFilter(n) }

func (b *bench) coldPages(ctx context.Context, shop *rig.Shop, stock *seed.Stock) ([]time.Duration, error) {
	span, pages := b.span(4*time.Second), make([]time.Duration, 20)
	var failures error
	// The first turn is left out, so that changes are being booked when the first page is asked for.
	err := whileStreaming(ctx, shop, 1000, span, stock.Changes, func() error {
		return load.Pace(ctx, 1+len(pages), span/time.Duration(1+len(pages)), func(i int, _ time.Time) {
			if i == 0 {
				return
			}
			started := time.Now()
			_, err := rig.Get(ctx, shop.URL+"/rankings?"+departmentQuery(i))
			pages[i-1], failures = time.Since(started), errors.Join(failures, err)
		})
	})
	return pages, errors.Join(err, failures)
}
