package main

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/workflows"
)

var peaks = &report.Table{Title: "Peak resident memory", Columns: []string{"work", "role", "peak", "target", "met"}}

func fillInSegments(ctx context.Context, topic *rig.Topic, traffic seed.Traffic, events int) (backlog, error) {
	source := traffic.Source()
	err := topic.Send(ctx, seed.InSegments(source.Events(events-rig.Partitions)), source.Closing(rig.Partitions))
	return backlog{topic, events, source, source.Today.Top()}, err
}

// segments gives the month's shop segments, and has it consume a day's backlog. It then asks for pages of the
// largest market, each as the first request to a newly started API. Each board must equal the one worked out from
// the events. The memory is each role's peak over all of that, a refresh, and one API that serves all the boards.
func (b *bench) segments(ctx context.Context) error {
	products := b.size(1_000_000)
	month := seed.InSegments(seed.MonthEvents(products))
	shop, err := b.keptMonth(ctx, fmt.Sprint("segments_", products), products, month)
	if err != nil {
		return err
	}
	defer shop.Close()
	traffic, events := seed.Traffic{Products: products}, b.size(1_500_000)
	log, err := fillInSegments(ctx, shop.Topic, traffic, events)
	if err != nil {
		return err
	}
	if _, err := b.drain(ctx, shop, log, "a day in segments"); err != nil {
		return err
	}
	api, memory := shop.Roles()[0], map[string]int64{}
	today := func(yield func(event.Event) bool) {
		seed.InSegments(traffic.Source().Events(events - rig.Partitions))(yield)
	}

	var checks []func() error
	for _, period := range []struct {
		name, query string
		events      iter.Seq[event.Event]
	}{{"daily", log.source.TodayQuery(), today}, {"monthly", seed.MonthQuery, month}} {
		for _, labels := range [][]string{{"market:m01"}, {"market:m01", "channel:web"}} {
			query, want := period.query+"&segment="+strings.Join(labels, "&segment="), seed.SegmentTally(period.events, labels...).Top()
			checks = append(checks, func() error { return shop.AwaitPublic(ctx, query, want) })
			work := fmt.Sprintf("a new API's first %s page of %s, at %s products", period.name, strings.Join(labels, " and "), report.Count(products))
			times, err := inTurns(b.runs, func() (time.Duration, error) {
				notePeaks(shop, memory)
				api.Stop()
				if err := api.Start(ctx); err != nil {
					return 0, err
				}
				return shop.Time(ctx, work, func() error { _, err := rig.Get(ctx, shop.URL+"/rankings?"+query); return err })
			})
			if err != nil {
				return err
			}
			b.Limit(work, times[0], 500*time.Millisecond)
		}
	}
	for _, check := range checks {
		if err := check(); err != nil {
			return err
		}
	}

	if err := shop.Start(ctx, rig.Worker); err != nil {
		return err
	}
	if _, err := shop.Workflow(ctx, workflows.RefreshRankingsType); err != nil {
		return err
	}
	notePeaks(shop, memory)
	for _, role := range slices.Sorted(maps.Keys(memory)) {
		met := "yes"
		if memory[role] > memoryLimit {
			met = "**no**"
		}
		b.Add(peaks, fmt.Sprintf("%s products in %d segments", report.Count(products), seed.Combinations), role, report.Megabytes(memory[role]), "under "+report.Megabytes(memoryLimit), met)
	}
	return nil
}

// notePeaks raises each role's figure to the peak memory of its running processes.
func notePeaks(shop *rig.Shop, memory map[string]int64) {
	for _, role := range shop.Roles() {
		memory[role.Name] = max(memory[role.Name], rig.PeakMemory(role.PID()))
	}
}
