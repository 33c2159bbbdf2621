package main

import (
	"context"
	"time"

	"github.com/shelfrank/shelfrank/bench/rig"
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

// withShop lends measure a new shop.
func withShop[T any](ctx context.Context, b *bench, origin string, measure func(*rig.Shop) (T, error)) (figure T, err error) {
	shop, err := b.NewShop(ctx, origin)
	if err != nil {
		return figure, err
	}
	defer shop.Close()
	return measure(shop)
}
