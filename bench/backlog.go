package main

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/baseline"
	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// backlog is a topic with unread events, and the board of today that they must lead to.
type backlog struct {
	*rig.Topic
	events int
	source *seed.Source
	want   board.Board
}

func fill(ctx context.Context, topic *rig.Topic, source *seed.Source, events int) (backlog, error) {
	err := topic.Send(ctx, source.Events(events-rig.Partitions), source.EndMarkers(rig.Partitions))
	return backlog{topic, events, source, source.Today.Top()}, err
}

// drain is how one consumer got through a backlog. Its times start when the broker shows the consumer with its partitions.
type drain struct {
	events int
	// visible is when the top 100 over HTTP had its final scores, or a baseline's last ZINCRBY was answered.
	visible time.Duration
	// settled is when Redis, the packed counts and the analysts' rows had caught up too.
	settled time.Duration
	// walBytes is the bytes of write-ahead log by then.
	walBytes int64
}

func (d drain) rate() float64        { return float64(d.events) / d.visible.Seconds() }
func (d drain) settledRate() float64 { return float64(d.events) / d.settled.Seconds() }

func (b *bench) drainOnEmpty(ctx context.Context, log backlog, label string) (drain, error) {
	return withShop(ctx, b, rig.Empty, func(shop *rig.Shop) (drain, error) { return b.drain(ctx, shop, log, label) })
}

// drain starts a shop's API, and then its consumer on a backlog.
func (b *bench) drain(ctx context.Context, shop *rig.Shop, log backlog, label string) (drain, error) {
	shop.Topic = log.Topic
	if err := shop.Start(ctx, rig.API); err != nil {
		return drain{}, err
	}
	before, err := shop.WALBytes(ctx)
	if err != nil {
		return drain{}, err
	}
	var visible, settled time.Time
	joined, err := b.watchJoin(ctx, shop.Group(), func(ctx context.Context) error {
		if err := shop.Start(ctx, rig.Consumer); err != nil {
			return err
		}
		_, err := shop.Time(ctx, label, func() error {
			if err := shop.AwaitPublic(ctx, log.source.TodayQuery(), log.want); err != nil {
				return err
			}
			visible = time.Now()
			err := awaitUpkeep(ctx, shop, log.source)
			settled = time.Now()
			return err
		})
		return err
	})
	if err != nil {
		return drain{}, err
	}
	after, err := shop.WALBytes(ctx)
	return drain{log.events, visible.Sub(joined), settled.Sub(joined), after - before}, err
}

func (b *bench) drainBaseline(ctx context.Context, log backlog) (drain, error) {
	store, err := b.NewStore(ctx, rig.Empty)
	if err != nil {
		return drain{}, err
	}
	defer store.Close()
	if err := baseline.CreateCounters(ctx, store); err != nil {
		return drain{}, err
	}
	kafka, err := baseline.Join(b.Stack.Kafka.Addr, store.Name, log.Topic)
	if err != nil {
		return drain{}, err
	}
	defer kafka.Close()
	joined, err := b.watchJoin(ctx, store.Name, func(ctx context.Context) error { return baseline.SetBased(ctx, store, kafka, log.events) })
	if err != nil {
		return drain{}, err
	}
	d := drain{events: log.events, visible: time.Since(joined)}
	got, err := baseline.Board(ctx, store, log.source.Now)
	if err != nil {
		return d, err
	}
	return d, got.Check(log.source.EveryLikeCounted().Top())
}

// watchJoin runs consume, and returns when its group got the partitions.
func (b *bench) watchJoin(ctx context.Context, group string, consume func(context.Context) error) (joined time.Time, err error) {
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return consume(ctx) })
	both.Go(func() (err error) {
		joined, err = b.AwaitGroup(ctx, group)
		return err
	})
	err = both.Wait()
	return joined, err
}
