// Package activities holds the workflows' retryable steps. Each may run twice, even at the
// same time as its retry, and its writes are fenced or idempotent to match.
package activities

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/shelfrank/shelfrank/internal/builds"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/workflows"
)

var runsEnded = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_runs_total",
	Help: "Workflow runs that have ended, by workflow and status.",
}, []string{"workflow", "status"})

// Activities holds what the steps depend on. Every exported method is an activity.
type Activities struct {
	Ledger    *ledger.Ledger
	Mirror    *mirror.Mirror
	Live      *live.Store
	Depth     int
	Retention ledger.Retention
}

// FinishRun records how the calling workflow's run ended, and removes what it staged.
func (a *Activities) FinishRun(ctx context.Context, ending workflows.Ending) error {
	status := ledger.Done
	if ending.Cancelled {
		status = ledger.Cancelled
	} else if ending.Error != "" {
		status = ledger.Failed
	}
	// If the run was cancelled before its first step, that step must find it ended.
	if err := a.startRun(ctx, ""); err != nil {
		return err
	}
	if err := a.Ledger.FinishRun(ctx, runID(ctx), status, ending.Error); err != nil {
		return err
	}
	runsEnded.WithLabelValues(activity.GetInfo(ctx).WorkflowType.Name, string(status)).Inc()
	return nil
}

func runID(ctx context.Context) string { return activity.GetInfo(ctx).WorkflowExecution.RunID }

func (a *Activities) startRun(ctx context.Context, subject string) error {
	info := activity.GetInfo(ctx)
	return a.Ledger.StartRun(ctx, ledger.Run{ID: runID(ctx), WorkflowID: info.WorkflowExecution.ID, Workflow: info.WorkflowType.Name, Subject: subject})
}

// step runs do as a recorded step of a run, with heartbeats, and is the one place where errors are sorted
// into those to retry and those not to. do counts its rows in the step.
func (a *Activities) step(ctx context.Context, run, name string, do func(*ledger.Step) error) error {
	beating, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for ops.Sleep(beating, workflows.HeartbeatTimeout/5) == nil {
			activity.RecordHeartbeat(ctx)
		}
	}()

	step := ledger.Step{RunID: run, Name: name, Status: ledger.Running, Attempts: activity.GetInfo(ctx).Attempt}
	if err := a.Ledger.RecordStep(ctx, step); err != nil {
		return err
	}
	err := do(&step)
	if step.Status = ledger.Done; err != nil {
		step.Status, step.Error = ledger.Failed, err.Error()
	}
	recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if unrecorded := a.Ledger.RecordStep(recording, step); err == nil {
		return unrecorded
	}

	if errors.Is(err, ledger.ErrRunEnded) || errors.Is(err, ledger.ErrNothingStaged) {
		return temporal.NewNonRetryableApplicationError(err.Error(), workflows.RunEnded, nil)
	}
	return err
}

// firstStep records the run, and then runs do as step does.
func (a *Activities) firstStep(ctx context.Context, subject, name string, do func(*ledger.Step) error) error {
	if err := a.startRun(ctx, subject); err != nil {
		return err
	}
	return a.step(ctx, runID(ctx), name, do)
}

func (a *Activities) builder(ctx context.Context) (builds.Builder, error) {
	state, err := a.Mirror.Sync(ctx)
	return builds.Builder{Ledger: a.Ledger, State: state, Depth: a.Depth}, err
}

// date returns the given date, or else the scheduled day moved by offset.
func (a *Activities) date(when workflows.When, offset ranking.Day) (ranking.Day, error) {
	date := when.Date
	if date == 0 {
		date = a.Ledger.Calendar.Day(when.Scheduled) + offset
	}
	// An empty board of the future would be served as the newest.
	if today := a.Ledger.Calendar.Day(time.Now()); date > today {
		return 0, temporal.NewNonRetryableApplicationError(fmt.Sprintf("date %s is in the future: it is %s in the shop", date, today), workflows.BadInput, nil)
	}
	return date, nil
}

func outcome(format string, args ...any) workflows.Outcome {
	return workflows.Outcome{Summary: fmt.Sprintf(format, args...)}
}
