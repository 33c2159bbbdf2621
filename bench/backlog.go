package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/baseline"
	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// viewsBacklog is compareBacklogs for views without ids.
func (b *bench) viewsBacklog(ctx context.Context) error {
	return b.compareBacklogs(ctx, "views", false, b.size(1_500_000), 40, 2)
}

// mixBacklog is compareBacklogs for 85% views, 10% likes and 5% orders, all with event ids.
// The baselines store a row for each id in the transaction that counts it.
func (b *bench) mixBacklog(ctx context.Context) error {
	return b.compareBacklogs(ctx, "mixed events", true, b.size(200_000), 20, report.NoTarget)
}

// compareBacklogs has each contender, on an empty database, drain a topic that was filled beforehand.
//
// The clock starts when the broker shows the consumer with its partitions. For shelfrank it stops when the
// top 100 over HTTP has its final scores, and for a baseline when its last ZINCRBY is answered. The settled
// figure runs on until Redis and the analysts' rows have caught up too. The per-product baseline would need
// minutes for the whole backlog, so it drains the first four batches. Each board must equal the one worked
// out from the events that its contender read.
func (b *bench) compareBacklogs(ctx context.Context, what string, mix bool, events int, overPerProduct, overSetBased float64) error {
	for _, products := range []int{b.size(100_000), b.size(1_000_000)} {
		traffic := seed.Traffic{Products: products, Mix: mix}
		whole, err := b.newBacklog(ctx, traffic, events)
		if err != nil {
			return err
		}
		start, err := b.newBacklog(ctx, traffic, b.size(4*baseline.PerProduct.BatchSize))
		if err != nil {
			return err
		}
		work := fmt.Sprintf("%s %s over %s products", report.Count(events), what, report.Count(products))
		drains, err := inTurns(b.runs,
			func() (drain, error) {
				return withShop(ctx, b, rig.Empty, func(shop *rig.Shop) (drain, error) { return b.drain(ctx, shop, whole, work) })
			},
			func() (drain, error) { return b.drainBaseline(ctx, baseline.PerProduct, start) },
			func() (drain, error) { return b.drainBaseline(ctx, baseline.SetBased, whole) })
		whole.Close()
		start.Close()
		if err != nil {
			return err
		}
		ours, perProduct, setBased := drains[0], drains[1], drains[2]
		b.Rates("a backlog of "+work, each(ours, drain.rate), baseline.PerProduct.Name, each(perProduct, drain.rate), overPerProduct)
		b.Rates("the same", each(ours, drain.rate), baseline.SetBased.Name, each(setBased, drain.rate), overSetBased)
		b.Rates("the same, until settled", each(ours, drain.settledRate), baseline.PerProduct.Name, each(perProduct, drain.rate), overPerProduct)
		b.Rates("the same, until settled", each(ours, drain.settledRate), baseline.SetBased.Name, each(setBased, drain.rate), overSetBased)
		b.Times("before that, starting the process and joining the group", each(ours, drain.joining), "joining only", each(setBased, drain.joining), report.NoTarget)
	}
	return nil
}

// backlog is a filled topic, and the board of today that it must lead to.
type backlog struct {
	*rig.Topic
	source *seed.Source
	want   board.Board
}

func (b *bench) newBacklog(ctx context.Context, traffic seed.Traffic, events int) (backlog, error) {
	topic, err := b.NewTopic(ctx)
	if err != nil {
		return backlog{}, err
	}
	return fill(ctx, topic, traffic, events)
}

func fill(ctx context.Context, topic *rig.Topic, traffic seed.Traffic, events int) (backlog, error) {
	source := traffic.Source()
	err := topic.Send(ctx, source.Events(events-rig.Partitions), source.Closing(rig.Partitions))
	return backlog{topic, source, source.Today.Top()}, err
}

// drain is how one consumer got through a backlog.
type drain struct {
	events                            int
	started, joined, visible, settled time.Time
}

func (d drain) joining() time.Duration { return d.joined.Sub(d.started) }
func (d drain) rate() float64          { return float64(d.events) / d.visible.Sub(d.joined).Seconds() }
func (d drain) settledRate() float64   { return float64(d.events) / d.settled.Sub(d.joined).Seconds() }

// drain starts a shop's API, and then its consumer on a backlog.
func (b *bench) drain(ctx context.Context, shop *rig.Shop, log backlog, label string, settings ...string) (d drain, err error) {
	shop.Topic = log.Topic
	if err := shop.Start(ctx, rig.API); err != nil {
		return d, err
	}
	err = b.watchJoin(ctx, shop.Group(), log, &d, func(ctx context.Context) error {
		if _, err := shop.StartRole(ctx, rig.Consumer, settings...); err != nil {
			return err
		}
		_, err := shop.Time(ctx, label, func() error {
			if err := shop.AwaitPublic(ctx, log.source.TodayQuery(), log.want); err != nil {
				return err
			}
			d.visible = time.Now()
			err := awaitUpkeep(ctx, shop, log.source)
			d.settled = time.Now()
			return err
		})
		return err
	})
	return d, err
}

func (b *bench) drainBaseline(ctx context.Context, consumer baseline.Consumer, log backlog) (d drain, err error) {
	store, err := b.NewStore(ctx, rig.Empty)
	if err != nil {
		return d, err
	}
	defer store.Close()
	if err := baseline.CreateCounters(ctx, store); err != nil {
		return d, err
	}
	kafka, err := baseline.Join(b.Stack.Kafka.Addr, store.Name, log.Topic)
	if err != nil {
		return d, err
	}
	defer kafka.Close()
	if err := b.watchJoin(ctx, store.Name, log, &d, func(ctx context.Context) error {
		err := consumer.Run(ctx, store, kafka, log.Sent)
		d.visible = time.Now()
		return err
	}); err != nil {
		return d, err
	}
	got, err := baseline.Board(ctx, store, log.source.Now)
	if err != nil {
		return d, err
	}
	return d, got.Check(log.want)
}

// watchJoin runs consume, and notes when it began and when its group got the partitions.
func (b *bench) watchJoin(ctx context.Context, group string, log backlog, d *drain, consume func(context.Context) error) error {
	d.events, d.started = log.Sent, time.Now()
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return consume(ctx) })
	both.Go(func() (err error) {
		d.joined, err = b.AwaitGroup(ctx, group, 1)
		return err
	})
	return both.Wait()
}
