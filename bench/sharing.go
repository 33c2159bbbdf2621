package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	enums "go.temporal.io/api/enums/v1"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/workflows"
)

var shares = &report.Table{Title: "Two of a role", Columns: []string{"work", "took", "done by each"}}

// sharing shows that two consumers split a topic, by their own counts of events booked, and that two workers
// split the building of a year's boards, by who Temporal's history says ran each activity. It fails if one idles.
func (b *bench) sharing(ctx context.Context) error {
	shop, err := b.NewShop(ctx, rig.Empty)
	if err != nil {
		return err
	}
	defer shop.Close()
	source := seed.Traffic{Products: b.size(100_000)}.Source()
	year := seed.Traffic{Products: b.size(10_000), PastDays: 365}.Source()
	if err := shop.Load(ctx, year.Events(max(2000, b.size(200_000)))); err != nil {
		return err
	}
	if err := shop.Start(ctx, rig.Consumer, rig.Consumer, rig.API, rig.Worker, rig.Worker); err != nil {
		return err
	}
	if _, err := b.AwaitGroup(ctx, shop.Group(), 2); err != nil {
		return err
	}

	if err := b.addShares(ctx, shop, "two consumers: views produced and booked", func() (done []int, err error) {
		err = sendAndShow(ctx, shop, source, b.size(500_000))
		for _, consumer := range shop.Roles()[:2] {
			var booked float64
			if err == nil {
				booked, err = consumer.Metric(ctx, `shelfrank_events_total{outcome="counted"}`)
			}
			done = append(done, int(booked))
		}
		return done, err
	}); err != nil {
		return err
	}
	return b.addShares(ctx, shop, "two workers: activities of a year's RefreshRankings", func() ([]int, error) {
		run, err := shop.Workflow(ctx, workflows.RefreshRankingsType)
		if err != nil {
			return nil, err
		}
		byWorker := map[string]int{}
		for history := b.Temporal.GetWorkflowHistory(ctx, run.GetID(), run.GetRunID(), false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
			entry, err := history.Next()
			if err != nil {
				return nil, err
			}
			if started := entry.GetActivityTaskStartedEventAttributes(); started != nil {
				byWorker[started.GetIdentity()]++
			}
		}
		return slices.Sorted(maps.Values(byWorker)), nil
	})
}

func (b *bench) addShares(ctx context.Context, shop *rig.Shop, name string, work func() ([]int, error)) error {
	var done []int
	took, err := shop.Time(ctx, name, func() (err error) { done, err = work(); return err })
	if err != nil {
		return err
	}
	if len(done) < 2 || slices.Contains(done, 0) {
		return fmt.Errorf("%s: one did all the work: %v", name, done)
	}
	b.Add(shares, name, report.Duration(took), strings.Join(each(done, report.Count), " and "))
	return nil
}
