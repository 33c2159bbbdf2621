package ops

import (
	"context"
	"errors"
	"slices"
	"time"
)

// After a failure, a task is tried again within these bounds, whatever its usual pause.
const (
	retryPause        = 500 * time.Millisecond
	longestRetryPause = 5 * time.Second
)

// Repeat runs do, with a pause between runs, until ctx ends.
func Repeat(ctx context.Context, task string, pause time.Duration, do func(context.Context) error) {
	trouble := Trouble{Task: task}
	defer trouble.Forget()
	for {
		err := do(ctx)
		trouble.Note(ctx, err)
		next := pause
		if err != nil {
			next = min(max(pause, retryPause), longestRetryPause)
		}
		if Sleep(ctx, next) != nil {
			return
		}
	}
}

// Retry runs do until it succeeds or fails with one of the final errors, or until ctx ends.
func Retry(ctx context.Context, task string, do func(context.Context) error, final ...error) error {
	trouble := Trouble{Task: task}
	defer trouble.Forget()
	for {
		err := do(ctx)
		if err == nil || slices.ContainsFunc(final, func(final error) bool { return errors.Is(err, final) }) {
			trouble.Note(ctx, nil)
			return err
		}
		trouble.Note(ctx, err)
		if err := Sleep(ctx, retryPause); err != nil {
			return err
		}
	}
}

// Sleep waits for d, or returns ctx's error.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
