package main

import (
	"context"
	"errors"
	"iter"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/load"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/event"
)

const (
	steadyRate = 20_000
	steadySpan = 16 * time.Second // so that every run meets the ledger's upkeep
	tick       = 5 * time.Millisecond
)

// freshness is the time from when an event was due to be produced until a shopper's page shows it, at 20,000
// events of the mix a second. The most popular product is the probe: it has events in every 5 ms
// tick, and a tick counts as shown once the page, polled every 5 ms, gives it the score that it then had.
func (b *bench) freshness(ctx context.Context) error {
	p99s, err := b.steadyRuns(ctx, "freshness", func(shop *rig.Shop, source *seed.Source) ([]time.Duration, error) {
		return delaysUntilShown(ctx, shop, source, b.span(steadySpan))
	})
	if err == nil {
		b.Limit("p99 from produce to visible, at 20,000 events a second", p99s, 500*time.Millisecond)
	}
	return err
}

// pagesUnderLoad asks for the top 20 at 2,000 requests a second, in an open loop and with the limiter on,
// while 20,000 events a second are booked.
func (b *bench) pagesUnderLoad(ctx context.Context) error {
	span := b.span(steadySpan)
	p99s, err := b.steadyRuns(ctx, "pages under load", func(shop *rig.Shop, source *seed.Source) (latencies []time.Duration, err error) {
		err = whileStreaming(ctx, shop, steadyRate, span, source.Events, func() (err error) {
			latencies, err = load.OpenLoop(ctx, 2000, span, func(ctx context.Context) error {
				_, err := rig.Get(ctx, shop.URL+"/rankings")
				return err
			})
			return err
		})
		return latencies, err
	})
	if err == nil {
		b.Limit("p99 of a page at 2,000 a second, while booking 20,000 events a second", p99s, 25*time.Millisecond)
	}
	return err
}

// steadyRuns returns the p99 of each run on one open shop, and checks its board after each.
func (b *bench) steadyRuns(ctx context.Context, label string, run func(*rig.Shop, *seed.Source) ([]time.Duration, error)) ([]time.Duration, error) {
	return withShop(ctx, b, rig.Empty, func(shop *rig.Shop) (p99s []time.Duration, err error) {
		source := b.realMix(0).Source()
		if err := openShop(ctx, shop, source, steadyRate, seed.Catalog(source.Products)); err != nil {
			return nil, err
		}
		for range b.runs {
			var samples []time.Duration
			if _, err := shop.Time(ctx, label, func() (err error) { samples, err = run(shop, source); return err }); err != nil {
				return nil, err
			}
			if err := sendAndShow(ctx, shop, source, 0); err != nil {
				return nil, err
			}
			p99s = append(p99s, report.Quantile(samples, 0.99))
		}
		return p99s, nil
	})
}

// eventStream makes the next count events.
type eventStream func(count int) iter.Seq[event.Event]

// whileStreaming runs work beside a stream of events.
func whileStreaming(ctx context.Context, shop *rig.Shop, perSecond int, span time.Duration, events eventStream, work func() error) error {
	var streaming errgroup.Group
	streaming.Go(func() error { return stream(ctx, shop, perSecond, span, events, nil) })
	return errors.Join(work(), streaming.Wait())
}

// stream produces events at a steady rate. If it is set, sent is told when each tick's events were due.
func stream(ctx context.Context, shop *rig.Shop, perSecond int, span time.Duration, events eventStream, sent func(due time.Time)) error {
	dueBy := func(ticks int) int { return ticks * perSecond / int(time.Second/tick) }
	err := load.Pace(ctx, int(span/tick), tick, func(i int, due time.Time) {
		shop.Topic.Queue(ctx, events(dueBy(i+1)-dueBy(i)))
		if sent != nil {
			sent(due)
		}
	})
	return errors.Join(err, shop.Topic.Send(ctx))
}

func delaysUntilShown(ctx context.Context, shop *rig.Shop, source *seed.Source, span time.Duration) (delays []time.Duration, err error) {
	type probe struct {
		due   time.Time
		score float64
	}
	probes, favourite := make(chan probe, span/tick), source.Favourite()
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error {
		defer close(probes)
		return stream(ctx, shop, steadyRate, span, source.Events, func(due time.Time) {
			score, _ := board.NewLine(favourite, source.Today[favourite]).Score.Float64() // rounded as a page rounds it
			probes <- probe{due, score}
		})
	})
	both.Go(func() error {
		var shown float64
		for p := range probes {
			if shown < p.score {
				if err := rig.Await(ctx, func() (err error) {
					if shown, err = leadingScore(ctx, shop, source); err == nil && shown < p.score {
						err = errors.New("the page is behind")
					}
					return err
				}); err != nil {
					return err
				}
			}
			delays = append(delays, time.Since(p.due))
		}
		return nil
	})
	err = both.Wait()
	return delays, err
}

func leadingScore(ctx context.Context, shop *rig.Shop, source *seed.Source) (float64, error) {
	top, err := rig.PublicBoard(ctx, shop.URL+"/rankings?"+source.TodayQuery())
	if err != nil || len(top) == 0 {
		return 0, err
	}
	return top[0].Score.Float64()
}
