package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/bench/load"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// memoryLimit is what no process should pass.
const memoryLimit = 512e6

func (b *bench) addPeakMemory(work string, peak int64) {
	b.AtMost(work, []float64{float64(peak)}, memoryLimit, func(bytes float64) string { return report.Megabytes(int64(bytes)) })
}

// memory is each role's peak at 1M products, while 1,200 events of the mix with visitors arrive each second, which
// is 1,000 views. Shoppers ask for pages, badges and histories meanwhile, and the worker then refreshes the boards.
// A consumer holds the ids and visitors of the present hour, so a whole hour's are booked into it first.
func (b *bench) memory(ctx context.Context) error {
	const perSecond = 1200
	shop, markets, err := b.marketsShop(ctx, b.size(1_000_000))
	if err != nil {
		return err
	}
	defer shop.Close()
	source := seed.Traffic{Products: markets.Products, Mix: true, Visitors: true, Behind: b.size(perSecond * 3600), Within: time.Hour}.Source()
	if err := shop.Load(ctx, source.Events(source.Behind)); err != nil {
		return err
	}
	if err := shop.Start(ctx, rig.API, rig.Consumer, rig.Worker); err != nil {
		return err
	}
	person, span := shopper{markets}, b.span(2*steadySpan)
	if _, err := shop.Time(ctx, "memory", func() error {
		err := whileStreaming(ctx, shop, perSecond, span, source.Events, func() error {
			_, err := load.OpenLoop(ctx, 10, span, func(ctx context.Context) error {
				_, err := rig.Get(ctx, shop.URL+anyOf(person.badges(), person.history(), "/rankings", "/rankings/hourly", "/rankings/trending",
					"/rankings?period=WEEKLY"+departmentFilter(3), "/rankings?period=LAST_30_DAYS&segment=market:m01"))
				return err
			})
			return err
		})
		return errors.Join(err, shop.AwaitBooked(ctx, shop.Topic.Sent), shop.Refresh(ctx))
	}); err != nil {
		return err
	}
	for _, role := range shop.Roles() {
		work := fmt.Sprintf("peak memory of the %s, at %s products and 1,000 views a second", role.Name, report.Count(markets.Products))
		b.addPeakMemory(work, rig.PeakMemory(role.PID()))
	}
	return nil
}
