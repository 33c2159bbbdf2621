package workflows

import "go.temporal.io/sdk/workflow"

// CarryOver opens the next day's live board with the share of the date: by default, the day of the
// scheduled time. Scores are written whole, so running it again changes nothing.
func CarryOver(ctx workflow.Context, in DateInput) (Outcome, error) {
	return recorded(ctx, func() (outcome Outcome, err error) {
		when, err := in.when(ctx)
		if err != nil {
			return outcome, err
		}
		err = step(ctx, "Open the next day's live board", openNextDay, when).Get(ctx, &outcome)
		return outcome, err
	})
}
