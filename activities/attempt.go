package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/workflows"
)

var stepFailures = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_step_failures_total",
	Help: "Attempts of workflow steps that failed, by workflow.",
}, []string{"workflow"})

const (
	defaultStallLimit = 2 * time.Minute
	// Each retry doubles the stall limit, so a query that is only slow gets its time. Four
	// doublings reach the 30 minutes after which Temporal ends an attempt in any case.
	stallDoublings = 4
)

// work is the body of a step. It counts its rows in the step, and calls ops.Progress after each piece.
type work func(context.Context, *runs.Step) error

// firstStep records the run, and then runs do as step does.
func (a *Activities) firstStep(ctx context.Context, subject, name string, do work) error {
	if err := a.attempt(ctx, func(ctx context.Context) error { return a.runs().Start(ctx, currentRun(ctx, subject)) }); err != nil {
		return err
	}
	return a.step(ctx, runID(ctx), name, do)
}

// step runs do as a recorded step of a run.
func (a *Activities) step(ctx context.Context, run, name string, do work) error {
	step := runs.Step{RunID: run, Name: name, Status: runs.Running, Attempts: activity.GetInfo(ctx).Attempt}
	err := a.attempt(ctx, func(ctx context.Context) error {
		if err := a.runs().RecordStep(ctx, step); err != nil {
			return err
		}
		return do(ctx, &step)
	})
	if step.Status = runs.Done; err != nil {
		step.Status, step.Error = runs.Failed, err.Error()
	}
	recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	return forTemporal(cmp.Or(err, a.runs().RecordStep(recording, step)))
}

// attempt runs do, with heartbeats for as long as it makes progress. When it stalls, its
// context is cancelled and the heartbeats stop, so it is retried even if it never returns.
func (a *Activities) attempt(ctx context.Context, do func(context.Context) error) error {
	info := activity.GetInfo(ctx)
	working, stop := ops.WithStallLimit(ctx, cmp.Or(a.StallLimit, defaultStallLimit)<<min(info.Attempt-1, stallDoublings))
	defer stop()
	go func() {
		for ops.Sleep(working, workflows.HeartbeatTimeout/5) == nil {
			activity.RecordHeartbeat(ctx)
		}
	}()

	err := do(working)
	if err == nil || errors.Is(ctx.Err(), context.Canceled) { // a cancelled run or a stopping worker is no failure
		return err
	}
	stepFailures.WithLabelValues(info.WorkflowType.Name).Inc()
	if cause := context.Cause(working); errors.Is(cause, ops.ErrStalled) {
		return fmt.Errorf("%w: %w", cause, err)
	}
	return err
}

// forTemporal marks the errors that no retry can mend.
func forTemporal(err error) error {
	switch {
	case errors.Is(err, runs.ErrEnded), errors.Is(err, publish.ErrNothingStaged):
		return temporal.NewNonRetryableApplicationError(err.Error(), workflows.RunEnded, nil)
	case errors.Is(err, cells.ErrDamaged), errors.Is(err, facts.ErrDamaged):
		return temporal.NewNonRetryableApplicationError(err.Error(), workflows.Damaged, nil)
	}
	return err
}
