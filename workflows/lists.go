package workflows

import "go.temporal.io/sdk/workflow"

// FoldLists stores the sums of the lists' closed days. Lists are right without them, and only load more slowly.
func FoldLists(ctx workflow.Context) (Outcome, error) {
	return recorded(ctx, func() (outcome Outcome, err error) {
		err = step(ctx, "Fold the closed days of the lists", storeFolds, struct{}{}).Get(ctx, &outcome)
		return outcome, err
	})
}
