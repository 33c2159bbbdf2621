package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
)

func (b *bench) aged(ctx context.Context) error { return b.compareAges(ctx, b.size(10_000_000)) }

func (b *bench) aged100M(ctx context.Context) error { return b.compareAges(ctx, b.size(100_000_000)) }

// compareAges drains a backlog of the real mix on a ledger that holds the events before it, and one as long on an
// empty ledger. The earlier events are booked without Kafka. Each consumer is newly started, right after a
// checkpoint, so the write-ahead log includes a whole copy of every page that the backlog touches.
// The bytes stored are all that the database has grown by, over all its events.
func (b *bench) compareAges(ctx context.Context, earlier int) error {
	events := b.mixEvents()
	all := earlier + b.runs*events
	topic, err := b.NewTopic(ctx)
	if err != nil {
		return err
	}
	defer topic.Close()
	first, err := fill(ctx, topic, b.realMix(events).Source(), events)
	if err != nil {
		return err
	}
	shop, err := b.NewShop(ctx, rig.Empty)
	if err != nil {
		return err
	}
	defer shop.Close()
	source := b.realMix(all).Source()
	empty, err := shop.DatabaseBytes(ctx)
	if err := errors.Join(err, shop.Load(ctx, source.Events(earlier))); err != nil {
		return err
	}

	work := fmt.Sprintf("the real mix after %s events", report.Count(earlier))
	drains, err := inTurns(b.runs, func() (drain, error) {
		defer shop.Stop()
		log, err := fill(ctx, shop.Topic, source, events)
		if err := errors.Join(err, shop.VacuumAndCheckpoint(ctx)); err != nil {
			return drain{}, err
		}
		return b.drain(ctx, shop, log, work)
	}, func() (drain, error) { return b.drainOnEmpty(ctx, first, "the real mix") })
	if err != nil {
		return err
	}
	b.Rates(work+", until settled", each(drains[0], drain.settledRate), "on an empty ledger", each(drains[1], drain.settledRate), 0.8)
	b.AtMost("bytes of write-ahead log for each event by then",
		each(drains[0], func(d drain) float64 { return float64(d.walBytes) / float64(d.events) }), 200, report.Number)
	stored, err := shop.DatabaseBytes(ctx)
	if err != nil {
		return err
	}
	b.AtMost("bytes stored for each event by then", []float64{float64(stored-empty) / float64(all)}, 50, report.Number)
	return b.addLargestTables(ctx, shop, all)
}

func (b *bench) addLargestTables(ctx context.Context, shop *rig.Shop, events int) error {
	rows, _ := shop.Pool.Query(ctx, `
		select relname || ' ' || round(pg_total_relation_size(relid)::numeric / $1::bigint, 1)
		from pg_stat_user_tables order by pg_total_relation_size(relid) desc limit 5`, events)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	b.Figure("of those, in the largest tables with their indexes", strings.Join(tables, ", "))
	return err
}
