package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/shelfrank/shelfrank/bench/baseline"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/event"
)

// realMix is a shop's traffic over 100,000 products, of which some events have already happened.
func (b *bench) realMix(behind int) seed.Traffic {
	return seed.Traffic{Products: b.size(100_000), Mix: true, Behind: behind}
}

func (b *bench) mixEvents() int { return b.size(2_000_000) }

// mix is compareBacklogs for the real mix.
func (b *bench) mix(ctx context.Context) error {
	return b.compareBacklogs(ctx, "the real mix", b.realMix(b.mixEvents()), 3)
}

// visitors is compareBacklogs for the real mix with a visitor on every view, in 20 markets and 3 channels.
func (b *bench) visitors(ctx context.Context) error {
	traffic := b.realMix(b.mixEvents())
	traffic.Visitors = true
	return b.compareBacklogs(ctx, "the mix with visitors and segments", traffic, 2)
}

// compareBacklogs has each contender, from empty, get through the same events: shelfrank and the set-based
// baseline from a topic that was filled beforehand, and Flink from a file for each partition.
//
// Beside Flink, which writes nowhere, the clock stops at the visible board. Beside the baseline it runs until
// all is settled. Each board must equal the one worked out from the events. The baseline knows no visitors.
func (b *bench) compareBacklogs(ctx context.Context, what string, traffic seed.Traffic, overFlink float64) error {
	topic, err := b.NewTopic(ctx)
	if err != nil {
		return err
	}
	defer topic.Close()
	folder, err := os.MkdirTemp(b.scratch, "events")
	if err != nil {
		return err
	}
	finish, err := copyToFiles(topic, folder)
	if err != nil {
		return err
	}
	log, err := fill(ctx, topic, traffic.Source(), traffic.Behind)
	if err := errors.Join(err, finish()); err != nil {
		return err
	}

	contenders := []func() (drain, error){func() (drain, error) { return b.drainOnEmpty(ctx, log, what) }}
	if !b.alone {
		flink, err := b.warmFlink(ctx, folder, traffic.Visitors)
		if err != nil {
			return err
		}
		defer flink.Close()
		contenders = append(contenders, func() (drain, error) { return flink.drain(folder, log) })
		if !traffic.Visitors {
			contenders = append(contenders, func() (drain, error) { return b.drainBaseline(ctx, log) })
		}
	}
	drains, err := inTurns(b.runs, contenders...)
	if err != nil {
		return err
	}
	work := fmt.Sprintf("%s events of %s, Kafka to board", report.Count(log.events), what)
	visible, settled := each(drains[0], drain.rate), each(drains[0], drain.settledRate)
	if len(drains) > 1 {
		b.Rates(work, visible, baseline.FlinkName, each(drains[1], drain.rate), overFlink)
	} else {
		b.Figure(work, report.Spread(visible, report.Rate))
	}
	if len(drains) > 2 {
		b.Rates("the same, until settled", settled, baseline.SetBasedName, each(drains[2], drain.rate), 2)
	} else {
		b.Figure("the same, until settled", report.Spread(settled, report.Rate))
	}
	return nil
}

// copyToFiles writes what is sent to each partition to a file in folder too, named by its number, until finish.
func copyToFiles(topic *rig.Topic, folder string) (finish func() error, err error) {
	var (
		files   [rig.Partitions]*os.File
		writers [rig.Partitions]*bufio.Writer
	)
	for i := range files {
		if files[i], err = os.Create(filepath.Join(folder, fmt.Sprint(i))); err != nil {
			return nil, err
		}
		writers[i] = bufio.NewWriter(files[i])
	}
	topic.Encoding = func(e event.Event) []byte {
		text := seed.JSON(e)
		_, _ = writers[topic.Sent%rig.Partitions].Write(append(text, '\n')) // Flush reports it
		return text
	}
	return func() (err error) {
		for i, file := range files {
			// Sync, so that the disk is not busy with them while something is measured.
			err = errors.Join(err, writers[i].Flush(), file.Sync(), file.Close())
		}
		return err
	}, nil
}

// warmedFlink has compiled its code. Its figures leave out what a job of one event takes.
type warmedFlink struct {
	*baseline.Flink
	startUp time.Duration
}

func (b *bench) warmFlink(ctx context.Context, folder string, visitors bool) (f warmedFlink, err error) {
	oneEvent := filepath.Join(b.scratch, "one-event.json")
	view := event.Event{Type: event.Viewed, ID: "1", ProductID: "1", At: time.Now()}
	if err := os.WriteFile(oneEvent, seed.JSON(view), 0o600); err != nil {
		return f, err
	}
	if f.Flink, err = baseline.OpenFlink(ctx, b.scratch, visitors); err != nil {
		return f, err
	}
	for _, path := range []string{filepath.Join(folder, "0"), filepath.Join(folder, "1"), oneEvent} {
		if _, f.startUp, err = f.Top(path); err != nil {
			f.Close()
			return f, err
		}
	}
	return f, nil
}

func (f warmedFlink) drain(folder string, log backlog) (drain, error) {
	top, took, err := f.Top(folder)
	if err != nil {
		return drain{}, err
	}
	// Flink breaks ties as it likes, so only its first half is sure to be the same.
	want := log.source.EveryLikeCounted().Top()
	return drain{events: log.events, visible: max(took-f.startUp, time.Millisecond)}, top[:len(top)/2].Check(want[:len(want)/2])
}
