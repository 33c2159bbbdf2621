package ops

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

var failing = promauto.NewGaugeVec(prometheus.GaugeOpts{
	Name: "shelfrank_task_failing",
	Help: "1 while a background task's last attempt failed.",
}, []string{"task"})

const retryPause = 500 * time.Millisecond

// Trouble reports a repeated task's failures without flooding the log: one line when
// they begin, one every half minute, and one when they end.
type Trouble struct {
	Task   string
	logged time.Time
}

// Note records how an attempt went.
func (t *Trouble) Note(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
	case err == nil:
		failing.WithLabelValues(t.Task).Set(0)
		if !t.logged.IsZero() {
			slog.InfoContext(ctx, "recovered", "task", t.Task)
			t.logged = time.Time{}
		}
	case time.Since(t.logged) > 30*time.Second:
		failing.WithLabelValues(t.Task).Set(1)
		slog.WarnContext(ctx, "failing, and will keep trying", "task", t.Task, "error", err)
		t.logged = time.Now()
	}
}

// Repeat runs do, with a pause between runs, until ctx ends.
func Repeat(ctx context.Context, task string, pause time.Duration, do func(context.Context) error) {
	trouble := Trouble{Task: task}
	for {
		err := do(ctx)
		trouble.Note(ctx, err)
		next := pause
		if err != nil {
			next = max(pause, retryPause)
		}
		if Sleep(ctx, next) != nil {
			return
		}
	}
}

// Retry runs do until it succeeds or fails with one of the final errors, or until ctx ends.
func Retry(ctx context.Context, task string, do func(context.Context) error, final ...error) error {
	trouble := Trouble{Task: task}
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
