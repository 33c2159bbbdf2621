package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

// shapes drains backlogs that the product was not tuned to, over as many products as there are events.
// They are timed as the main table's are, and each has a second row that includes the upkeep.
func (b *bench) shapes(ctx context.Context) error {
	for _, shape := range []struct {
		name    string
		events  int
		traffic seed.Traffic
		mapped  bool
	}{
		{name: "views, uniform ids", events: 500_000, traffic: seed.Traffic{Uniform: true}},
		{name: "views, ids of 120 bytes", events: 1_000_000, traffic: seed.Traffic{LongIDs: true}},
		{name: "views of one hot product", events: 1_000_000, traffic: seed.Traffic{Products: 1}},
		{name: "late views, spread over a year", events: 1_000_000, traffic: seed.Traffic{PastDays: 365}},
		{name: "mixed events with ids", events: 300_000, traffic: seed.Traffic{Mix: true}},
		{name: "views on a mapped topic (Segment)", events: 1_000_000, mapped: true},
	} {
		err := b.tenfold(b.size(shape.events), "events", b.emptyShop(ctx), func(t *trial) {
			t.do(func() error { return b.drainShape(ctx, t, shape.name, shape.traffic, shape.mapped) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) drainShape(ctx context.Context, t *trial, name string, traffic seed.Traffic, mapped bool) error {
	if traffic.Products == 0 {
		traffic.Products = t.size
	}
	var settings []string
	if mapped {
		t.Topic.Encoding, settings = seed.Segment, []string{"SHELFRANK_KAFKA_MAPPINGS=" + t.Topic.Name + "=segment"}
	}
	log, err := fill(ctx, t.Topic, traffic, t.size)
	if err != nil {
		return err
	}
	d, err := b.drain(ctx, t.Shop, log, name, settings...)
	if err != nil {
		return err
	}
	t.add("a backlog of "+name, d.visible.Sub(d.joined))
	t.add("the same, until settled", d.settled.Sub(d.joined))
	if traffic.PastDays == 0 {
		return nil
	}
	return t.AwaitBoard(ctx, log.source.PastQuery(), log.source.Past.Top())
}

// eventCost times the same 200,000 views of 10,000 products on shops that differ only in the length of today's
// board, or in the years stored. The growth should be 1x. The consumer is frozen while they are produced, and
// the clock runs from its thaw until the board, Redis and the analysts' rows have them all.
func (b *bench) eventCost(ctx context.Context) error {
	measure := func(t *trial, name string, history seed.Traffic, events int) {
		before, source := history.Source(), seed.Traffic{Products: b.size(10_000)}.Source()
		source.Today = before.Today
		t.do(func() error { return openShop(ctx, t.Shop, source, 0, before.Events(events)) })
		t.do(func() error { return sendAndShow(ctx, t.Shop, source, b.size(200_000)) }) // so that caches are warm
		t.do(func() error { return t.Settle(ctx) })
		var thaw func() error
		t.do(func() error {
			consumer := t.Roles()[1]
			thaw = func() error { return consumer.Signal(syscall.SIGCONT) }
			return errors.Join(consumer.Signal(syscall.SIGSTOP), t.Topic.Send(ctx, source.Events(b.size(200_000)), source.Closing(rig.Partitions)))
		})
		want := source.Today.Top()
		t.time(ctx, name, func() error {
			return errors.Join(thaw(), t.AwaitPublic(ctx, source.TodayQuery(), want), awaitUpkeep(ctx, t.Shop, source))
		})
	}
	if err := b.tenfold(b.size(1_000_000), "products", b.emptyShop(ctx), func(t *trial) {
		measure(t, "the same views, against the day's board", seed.Traffic{Products: t.size, Uniform: true}, 3*t.size)
	}); err != nil {
		return err
	}
	return b.tenfold(10, "years", b.emptyShop(ctx), func(t *trial) {
		measure(t, "the same views, against the years stored", seed.Traffic{Products: b.size(10_000), PastDays: 365 * t.size}, t.size*b.size(150_000))
	})
}

// ingest posts views in batches of 1,000 over four connections. The clock runs until the board shows them.
func (b *bench) ingest(ctx context.Context) error {
	return b.tenfold(b.size(500_000), "events", b.emptyShop(ctx), func(t *trial) {
		source := seed.Traffic{Products: t.size}.Source()
		var bodies [][]byte
		for batch := range slices.Chunk(slices.Collect(source.Events(t.size)), 1000) {
			body := []byte{'['}
			for _, e := range batch {
				body = append(append(body, seed.JSON(e)...), ',')
			}
			bodies = append(bodies, append(body[:len(body)-1], ']'))
		}
		want := source.Today.Top()
		t.do(func() error { return t.Start(ctx, rig.API, rig.Consumer) })
		t.time(ctx, "views posted over HTTP, until visible", func() error {
			var posts errgroup.Group
			posts.SetLimit(4)
			for _, body := range bodies {
				posts.Go(func() error {
					_, err := t.Call(ctx, http.MethodPost, "/events", body)
					return err
				})
			}
			if err := posts.Wait(); err != nil {
				return err
			}
			return t.AwaitPublic(ctx, source.TodayQuery(), want)
		})
	})
}
