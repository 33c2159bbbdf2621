package workflows

import "go.temporal.io/sdk/workflow"

// Retention prunes working state. Daily counts, orders, likes and boards are never pruned.
func Retention(ctx workflow.Context) (Outcome, error) {
	return recorded(ctx, func() (outcome Outcome, err error) {
		err = step(ctx, "Prune old view ids, hours and records", prune, struct{}{}).Get(ctx, &outcome)
		return outcome, err
	})
}
