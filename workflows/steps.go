package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// HeartbeatTimeout is how soon a step moves to another worker when its own has died or frozen.
const HeartbeatTimeout = 10 * time.Second

// Outcome is what a step or a run did, in words, for the Web UI and the CLI.
type Outcome struct {
	Summary string `json:"summary"`
}

// retries says for how long a step is tried. Attempts is 0 for any number.
type retries struct {
	within   time.Duration
	attempts int32
}

// step starts an activity under a name that the Web UI shows. It is retried through an outage of hours.
func step(ctx workflow.Context, summary, activity string, input any) workflow.Future {
	return retries{within: 12 * time.Hour}.step(ctx, summary, activity, input)
}

func (r retries) step(ctx workflow.Context, summary, activity string, input any) workflow.Future {
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		Summary:                summary,
		StartToCloseTimeout:    30 * time.Minute,
		ScheduleToCloseTimeout: r.within,
		HeartbeatTimeout:       HeartbeatTimeout,
		RetryPolicy:            &temporal.RetryPolicy{InitialInterval: 500 * time.Millisecond, MaximumInterval: 10 * time.Second, MaximumAttempts: r.attempts},
	}), activity, input)
}

// hasChange reports whether this run follows a change to the workflows' commands.
func hasChange(ctx workflow.Context, change string) bool {
	return workflow.GetVersion(ctx, change, workflow.DefaultVersion, 1) == 1
}

// Ending is the input of FinishRun.
type Ending struct {
	Cancelled bool   `json:"cancelled,omitempty"`
	Error     string `json:"error,omitempty"`
}

// recorded runs do, and then records how it ended and clears what it staged, even after a cancel.
func recorded(ctx workflow.Context, do func() (Outcome, error)) (Outcome, error) {
	outcome, err := do()
	var (
		ending Ending
		cause  *temporal.ApplicationError
	)
	switch {
	case err == nil:
		workflow.SetCurrentDetails(ctx, outcome.Summary)
	case temporal.IsCanceledError(err):
		ending.Cancelled = true
	case errors.As(err, &cause) && cause.NonRetryable():
		if cause.Type() == BadInput && !hasChange(ctx, recordsBadInput) {
			return outcome, cause
		}
		ending.Error, err = cause.Message(), cause // the cause reads better unwrapped
	case cause != nil: // the last of the step's attempts
		ending.Error = cause.Message()
	default:
		ending.Error = err.Error()
	}
	detached, _ := workflow.NewDisconnectedContext(ctx)
	if unrecorded := step(detached, "Record how the run ended", finishRun, ending).Get(detached, nil); err == nil {
		err = unrecorded
	}
	return outcome, err
}

// waitAll returns the first error among futures, once all have ended.
func waitAll(ctx workflow.Context, futures []workflow.Future) (first error) {
	for _, future := range futures {
		if err := future.Get(ctx, nil); first == nil {
			first = err
		}
	}
	return first
}
