package health

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// lastingFailures is how often a step must have failed to need an operator. A restart of a worker or a server costs fewer.
const lastingFailures = 5

// failingRuns is empty while PostgreSQL is down, which the ledger's part reports.
func (c Checker) failingRuns(ctx context.Context) []ledger.Run {
	runs, _ := c.Ledger.FailingRuns(ctx, lastingFailures)
	return runs
}

func judgeRuns(p *problems, runs []ledger.Run) {
	for _, run := range runs {
		p.addIf(run.Status == ledger.Running, "a run of %s is being retried: %s (see shelfrank runs %s)", run.Workflow, run.Error, run.ID)
		p.addIf(run.Status == ledger.Failed, "the last run of %s failed: %s (see shelfrank runs %s)", run.Workflow, run.Error, run.ID)
	}
}
