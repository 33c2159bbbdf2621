package activities

import (
	"cmp"
	"context"

	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/workflows"
)

// Prune deletes the working state that has expired.
func (a *Activities) Prune(ctx context.Context, _ struct{}) (result workflows.Outcome, err error) {
	err = a.firstStep(ctx, "working state", "prune", func(ctx context.Context, step *runs.Step) error {
		pruned, err := a.Ledger.Prune(ctx, a.DeadLettersKept)
		records, unpruned := a.pruneRuns(ctx)
		step.RowsWritten = pruned.ViewIDs + pruned.Hours + records + pruned.DeadLetters
		result = outcome("Pruned %d view ids, %d hours, %d run records and %d dead letters", pruned.ViewIDs, pruned.Hours, records, pruned.DeadLetters)
		return cmp.Or(unpruned, err)
	})
	return result, err
}

func (a *Activities) pruneRuns(ctx context.Context) (deleted int64, err error) {
	if deleted, err = a.runs().Prune(ctx, a.RunsKept); err != nil || a.RunsKept == 0 {
		return deleted, err
	}
	ofFeeds, err := a.runs().PruneFeedRuns(ctx)
	return deleted + ofFeeds, err
}
