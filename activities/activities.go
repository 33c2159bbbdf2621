// Package activities holds the workflows' retryable steps. Each may run twice, even at the
// same time as its retry, and its writes are fenced or idempotent to match.
package activities

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/shelfrank/shelfrank/internal/connect"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/workflows"
)

var runsEnded = promauto.NewCounterVec(prometheus.CounterOpts{
	Name: "shelfrank_runs_total",
	Help: "Workflow runs that have ended, by workflow and status.",
}, []string{"workflow", "status"})

// Activities holds what the steps depend on. Every exported method is an activity.
type Activities struct {
	Ledger *ledger.Ledger
	Mirror *mirror.Mirror
	Live   *live.Store
	Depth  int
	Kafka  connect.Kafka // for feeds
	// How long records are kept; 0 for ever.
	RunsKept, DeadLettersKept time.Duration
	// StallLimit is how long a step's first attempt may go without progress; two minutes if 0.
	StallLimit time.Duration
}

// FinishRun records how the calling workflow's run ended, and removes what it staged.
func (a *Activities) FinishRun(ctx context.Context, ending workflows.Ending) error {
	status := runs.Done
	if ending.Cancelled {
		status = runs.Cancelled
	} else if ending.Error != "" {
		status = runs.Failed
	}
	return a.attempt(ctx, func(ctx context.Context) error {
		// A run that was refused or cancelled before its first step has no record yet, and that step must find it ended.
		run := currentRun(ctx, "")
		if err := a.runs().Start(ctx, run); err != nil {
			return err
		}
		return EndRun(ctx, a.Ledger, run, status, ending.Error)
	})
}

// EndRun records and counts the end of a run.
func EndRun(ctx context.Context, l *ledger.Ledger, run runs.Run, status runs.Status, cause string) error {
	if err := (runs.Store{Pool: l.Pool()}).Finish(ctx, run.ID, status, cause); err != nil {
		return err
	}
	runsEnded.WithLabelValues(run.Workflow, string(status)).Inc()
	return nil
}

func (a *Activities) runs() runs.Store { return runs.Store{Pool: a.Ledger.Pool()} }

func runID(ctx context.Context) string { return activity.GetInfo(ctx).WorkflowExecution.RunID }

func currentRun(ctx context.Context, subject string) runs.Run {
	info := activity.GetInfo(ctx)
	return runs.Run{ID: runID(ctx), WorkflowID: info.WorkflowExecution.ID, Workflow: info.WorkflowType.Name, Subject: subject}
}

func (a *Activities) builder(ctx context.Context) (publish.Builder, error) {
	state, err := a.Mirror.Sync(ctx)
	ops.Progress(ctx)
	return publish.Builder{Ledger: a.Ledger, State: state, Depth: a.Depth}, err
}

// date returns the given date, or else the scheduled day moved by offset.
func (a *Activities) date(when workflows.When, offset ranking.Day) (ranking.Day, error) {
	date := when.Date
	if date == 0 {
		date = a.Ledger.Calendar.Day(when.Scheduled) + offset
	}
	// An empty board of the future would be served as the newest.
	if today := a.Ledger.Calendar.Day(a.Ledger.Now()); date > today {
		return 0, temporal.NewNonRetryableApplicationError(fmt.Sprintf("date %s is in the future: it is %s in the shop", date, today), workflows.BadInput, nil)
	}
	return date, nil
}

func outcome(format string, args ...any) workflows.Outcome {
	return workflows.Outcome{Summary: fmt.Sprintf(format, args...)}
}
