package activities

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/workflows"
)

// StoreFolds stores the folds that are missing or behind. A retry goes on with those that are left.
func (a *Activities) StoreFolds(ctx context.Context, _ struct{}) (result workflows.Outcome, err error) {
	err = a.firstStep(ctx, "lists", "fold", func(ctx context.Context, step *runs.Step) error {
		stored, err := a.Ledger.FoldLists(ctx)
		if step.RowsWritten, result = int64(stored), outcome("Folds brought up to date: %d", stored); stored == 0 {
			result = outcome("No fold is due")
		}
		return err
	})
	return result, err
}
