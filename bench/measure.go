package main

import (
	"context"
	"iter"
	"time"

	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// size scales a number of events or products.
func (b *bench) size(full int) int { return max(100, int(float64(full)*b.scale)) }

// span scales the length of a steady load.
func (b *bench) span(full time.Duration) time.Duration {
	return max(time.Second, time.Duration(float64(full)*b.scale))
}

// inTurns takes each contender's figure once in every run, so that a slow spell of the machine hits all of them.
func inTurns[T any](runs int, contenders ...func() (T, error)) ([][]T, error) {
	figures := make([][]T, len(contenders))
	for range runs {
		for i, measure := range contenders {
			figure, err := measure()
			if err != nil {
				return nil, err
			}
			figures[i] = append(figures[i], figure)
		}
	}
	return figures, nil
}

// each takes one figure from every run.
func each[R, T any](runs []R, figure func(R) T) []T {
	figures := make([]T, len(runs))
	for i, run := range runs {
		figures[i] = figure(run)
	}
	return figures
}

// withShop calls measure with a new shop, and deletes the shop afterwards.
func withShop[T any](ctx context.Context, b *bench, origin string, measure func(*rig.Shop) (T, error)) (figure T, err error) {
	shop, err := b.NewShop(ctx, origin)
	if err != nil {
		return figure, err
	}
	defer shop.Close()
	return measure(shop)
}

// openShop loads some history and some of today's events, starts an API and a consumer, and waits until today's board is live.
func openShop(ctx context.Context, shop *rig.Shop, source *seed.Source, events int, history ...iter.Seq[event.Event]) error {
	if err := shop.Load(ctx, append(history, source.Events(events))...); err != nil {
		return err
	}
	if err := shop.Start(ctx, rig.API, rig.Consumer); err != nil {
		return err
	}
	if err := sendAndShow(ctx, shop, source, 0); err != nil {
		return err
	}
	return awaitUpkeep(ctx, shop, source)
}

// awaitUpkeep returns once nothing that is booked is left for later: neither the analysts' rows nor today's board in Redis.
func awaitUpkeep(ctx context.Context, shop *rig.Shop, source *seed.Source) error {
	if err := shop.Settle(ctx); err != nil {
		return err
	}
	return shop.AwaitRedis(ctx, ranking.Date(source.Now))
}

// sendAndShow sends events through Kafka, and waits until the board shows them and all that were sent before.
func sendAndShow(ctx context.Context, shop *rig.Shop, source *seed.Source, events int) error {
	if err := shop.Topic.Send(ctx, source.Events(events), source.EndMarkers(rig.Partitions)); err != nil {
		return err
	}
	return shop.AwaitPublic(ctx, source.TodayQuery(), source.Today.Top())
}

// timeFirstRequest starts an API, and times its first request.
func timeFirstRequest(ctx context.Context, shop *rig.Shop, label, path string) (time.Duration, error) {
	if err := shop.Start(ctx, rig.API); err != nil {
		return 0, err
	}
	return shop.Time(ctx, label, func() error { _, err := rig.Get(ctx, shop.URL+path); return err })
}
