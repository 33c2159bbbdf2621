package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
)

var growth = &report.Table{
	Title:   "At ten times the size: one run each, with the peak resident memory of each process so far",
	Columns: []string{"work", "products", "small", "large", "growth", "memory, large"},
}

// trial is the small or the large shop of a tenfold comparison, and the steps that were timed on it.
// After a step fails, the others do nothing.
type trial struct {
	*rig.Shop
	markets seed.Markets
	steps   []step
	err     error
}

type step struct {
	work   string
	took   time.Duration
	memory map[string]int64 // by role or command
}

// tenfold runs measure on the marketsShop of a tenth of some products and on that of all, and adds a row for each step.
func (b *bench) tenfold(ctx context.Context, products int, measure func(*trial)) error {
	var trials [2]trial
	for i, size := range [...]int{products / 10, products} {
		shop, markets, err := b.marketsShop(ctx, size)
		if err != nil {
			return err
		}
		trials[i] = trial{Shop: shop, markets: markets}
		measure(&trials[i])
		shop.Close()
		if trials[i].err != nil {
			return fmt.Errorf("with %d products: %w", size, trials[i].err)
		}
	}
	sizes := fmt.Sprintf("%s and %s", report.Count(products/10), report.Count(products))
	for i, small := range trials[0].steps {
		large := trials[1].steps[i]
		b.Add(growth, small.work, sizes, report.Duration(small.took), report.Duration(large.took),
			report.Ratio(float64(large.took)/float64(small.took)), large.formatMemory())
	}
	return nil
}

// do runs work that is not timed.
func (t *trial) do(work func() error) {
	if t.err == nil {
		t.err = work()
	}
}

// time adds a step.
func (t *trial) time(ctx context.Context, name string, work func() error) {
	t.do(func() error {
		took, err := t.Time(ctx, fmt.Sprint(name, " ", t.markets.Products), work)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		memory := map[string]int64{}
		for _, role := range t.Roles() {
			memory[role.Name] = rig.PeakMemory(role.PID())
		}
		t.steps = append(t.steps, step{name, took, memory})
		return nil
	})
}

// command adds a step that runs the binary.
func (t *trial) command(ctx context.Context, name string, args ...string) {
	var peak int64
	t.time(ctx, name, func() (err error) { peak, err = t.Run(ctx, args...); return err })
	if t.err == nil {
		t.steps[len(t.steps)-1].memory[args[0]] = peak
	}
}

func (s step) formatMemory() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(s.memory)) {
		part := name + " " + report.Megabytes(s.memory[name])
		if s.memory[name] > memoryLimit {
			part = "**" + part + "**"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
