// Package load makes requests and events at a set pace, or as fast as they are answered.
package load

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/ops"
)

// Pace calls do count times, each with the time at which it was due. After a delay it catches up, and skips none.
func Pace(ctx context.Context, count int, every time.Duration, do func(i int, due time.Time)) error {
	started := time.Now()
	for i := range count {
		due := started.Add(time.Duration(i) * every)
		if err := ops.Sleep(ctx, time.Until(due)); err != nil {
			return err
		}
		do(i, due)
	}
	return nil
}

// OpenLoop makes calls at a fixed rate, however many are unanswered, and returns their latencies.
// Each counts from when the call was due, so that no queueing is hidden, not even the generator's.
func OpenLoop(ctx context.Context, perSecond int, span time.Duration, call func(context.Context) error) ([]time.Duration, error) {
	every := time.Second / time.Duration(perSecond)
	latencies := make([]time.Duration, span/every)
	calls, ctx := errgroup.WithContext(ctx)
	calls.Go(func() error {
		return Pace(ctx, len(latencies), every, func(i int, due time.Time) {
			calls.Go(func() error {
				err := call(ctx)
				latencies[i] = time.Since(due)
				return err
			})
		})
	})
	return latencies, calls.Wait()
}

var (
	wrkRate     = regexp.MustCompile(`Requests/sec:\s*([\d.]+)`)
	wrkFailures = regexp.MustCompile(`Non-2xx|Socket errors`)
)

// Saturate returns how many requests a second wrk gets answered over 64 connections. Any failure is an error.
func Saturate(ctx context.Context, url string, span time.Duration) (float64, error) {
	seconds := strconv.Itoa(max(1, int(span.Seconds())))
	output, err := exec.CommandContext(ctx, "wrk", "--threads", "1", "--connections", "64", "--duration", seconds, url).CombinedOutput()
	if err != nil {
		return 0, fmt.Errorf("run wrk, which apt and brew have: %w\n%s", err, output)
	}
	rate := wrkRate.FindSubmatch(output)
	if rate == nil || wrkFailures.Match(output) {
		return 0, fmt.Errorf("requests failed:\n%s", output)
	}
	return strconv.ParseFloat(string(rate[1]), 64)
}
