package health

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/workflows"
)

// failuresToReport is how often a step must have failed to need an operator. Restarting a worker or a server causes fewer failures.
const failuresToReport = 5

func (c Checker) failingRuns(ctx context.Context) (failing []runs.Run, readError string) {
	failing, err := runs.Store{Pool: c.Ledger.Pool()}.Failing(ctx, failuresToReport)
	if err != nil {
		return nil, Down(err).Error
	}
	// All feeds share one workflow, so their failures are reported from each feed's own record instead.
	return slices.DeleteFunc(failing, func(run runs.Run) bool { return run.Workflow == workflows.SyncFeedType }), ""
}

func addRunProblems(p *problems, failing []runs.Run) {
	for _, run := range failing {
		p.addIf(run.Status == runs.Running, "a run of %s is being retried: %s (see shelfrank runs %s)", run.Workflow, run.Error, run.ID)
		p.addIf(run.Status == runs.Failed, "the last run of %s failed: %s (see shelfrank runs %s)", run.Workflow, run.Error, run.ID)
	}
}
