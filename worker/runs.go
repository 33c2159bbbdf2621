package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"

	"github.com/shelfrank/shelfrank/activities"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/workflows"
)

const closeRunsPause = 15 * time.Second

// abruptEnds are the ends at which Temporal runs no more of a workflow's code, so that it cannot record them.
var abruptEnds = map[enums.WorkflowExecutionStatus]string{
	enums.WORKFLOW_EXECUTION_STATUS_TERMINATED: "the workflow was terminated",
	enums.WORKFLOW_EXECUTION_STATUS_TIMED_OUT:  "the workflow timed out",
}

// closeRuns records the end of the runs that were terminated or timed out, and removes what they staged.
func (w *Worker) closeRuns(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	running, err := runs.Store{Pool: w.Activities.Ledger.Pool()}.List(ctx, runs.Filter{Status: runs.Running})
	if err != nil {
		return fmt.Errorf("read runs: %w", err)
	}
	var failures []error
	for _, run := range running {
		// `shelfrank rebuild` records a run too, and Temporal has no part in it.
		if run.Workflow == workflows.SyncFeedType || slices.ContainsFunc(schedules.All, func(s schedules.Schedule) bool { return s.Workflow == run.Workflow }) {
			failures = append(failures, w.closeRun(ctx, run))
		}
	}
	return errors.Join(failures...)
}

func (w *Worker) closeRun(ctx context.Context, run runs.Run) error {
	described, err := w.Temporal.DescribeWorkflow(ctx, run.WorkflowID, run.ID)
	if _, unknown := errors.AsType[*serviceerror.NotFound](err); unknown {
		return nil // it may be alive on another Temporal; Retention closes it after a day
	} else if err != nil {
		return fmt.Errorf("look up run %s: %w", run.ID, err)
	}
	cause, ended := abruptEnds[described.Status]
	if !ended {
		return nil
	}
	return activities.EndRun(ctx, w.Activities.Ledger, run, runs.Failed, cause)
}
