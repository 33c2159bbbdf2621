package activities

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/workflows"
)

// Prune deletes the working state that has had its time.
func (a *Activities) Prune(ctx context.Context, _ struct{}) (result workflows.Outcome, err error) {
	err = a.firstStep(ctx, "working state", "prune", func(ctx context.Context, step *ledger.Step) error {
		pruned, err := a.Ledger.Prune(ctx, a.Retention)
		step.RowsWritten = pruned.ViewIDs + pruned.Hours + pruned.Runs + pruned.DeadLetters
		result = outcome("Pruned %d view ids, %d hours, %d run records and %d dead letters", pruned.ViewIDs, pruned.Hours, pruned.Runs, pruned.DeadLetters)
		return err
	})
	return result, err
}
