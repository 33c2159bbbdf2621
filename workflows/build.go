package workflows

import (
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// WeeklyRanking builds and publishes the week that ends on the date: by default, the day before the scheduled time.
func WeeklyRanking(ctx workflow.Context, in DateInput) (Outcome, error) {
	return buildRanking(ctx, ranking.Weekly, in)
}

// MonthlyRanking builds and publishes the month of the date: by default, the day before the scheduled time.
func MonthlyRanking(ctx workflow.Context, in DateInput) (Outcome, error) {
	return buildRanking(ctx, ranking.Monthly, in)
}

// BuildRequest is the input of PlanBuild.
type BuildRequest struct {
	Period ranking.Period `json:"period"`
	When
}

// Plan fixes what a build sums, so that all its partitions read one version of the ledger.
type Plan struct {
	Outcome
	Board      string          `json:"board"` // in words
	Edition    ranking.Edition `json:"edition"`
	Version    int64           `json:"ledgerVersion"`
	WindowDays int             `json:"windowDays"`
	Partitions [][]cells.Shard `json:"partitions"`
}

// Partition is the input of SumPartition.
type Partition struct {
	Edition ranking.Edition `json:"edition"`
	Version int64           `json:"ledgerVersion"`
	Number  int             `json:"number"` // from 1
	Shards  []cells.Shard   `json:"shards"`
}

func buildRanking(ctx workflow.Context, period ranking.Period, in DateInput) (Outcome, error) {
	return recorded(ctx, func() (outcome Outcome, err error) {
		when, err := in.when(ctx)
		if err != nil {
			return outcome, err
		}
		plan, err := stage(ctx, BuildRequest{period, when})
		if err != nil {
			return outcome, err
		}
		run := workflow.GetInfo(ctx).WorkflowExecution
		child := workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
			WorkflowID:    run.ID + "-publish",
			StaticSummary: "Publish the " + plan.Board,
		})
		err = workflow.ExecuteChildWorkflow(child, PublishRankingType, Staged{run.RunID, plan.Board}).Get(ctx, &outcome)
		return outcome, err
	})
}

// stage builds a board aside, where no reader sees it.
func stage(ctx workflow.Context, request BuildRequest) (plan Plan, err error) {
	if err := step(ctx, "Choose the board and the ledger version", planBuild, request).Get(ctx, &plan); err != nil {
		return plan, err
	}
	workflow.SetCurrentDetails(ctx, "Building the "+plan.Board)

	var sums []workflow.Future
	for i, shards := range plan.Partitions {
		summary := fmt.Sprintf("Sum the %s, part %d of %d", plan.Board, i+1, len(plan.Partitions))
		sums = append(sums, step(ctx, summary, sumPartition, Partition{plan.Edition, plan.Version, i + 1, shards}))
	}
	if err := waitAll(ctx, sums); err != nil {
		return plan, err
	}
	return plan, step(ctx, "Rank and stage the "+plan.Board, stageBoard, plan).Get(ctx, nil)
}

// Staged names the board that a build has staged.
type Staged struct {
	RunID string `json:"runId"`
	Board string `json:"board"`
}

// PublishRanking swaps a staged board in atomically, unless one from newer data is there.
func PublishRanking(ctx workflow.Context, in Staged) (outcome Outcome, err error) {
	if in.RunID == "" {
		err = temporal.NewNonRetryableApplicationError(
			"runId is missing: PublishRanking publishes what a build has staged, so start WeeklyRanking or MonthlyRanking instead", BadInput, nil)
	} else {
		err = step(ctx, "Swap in the "+in.Board, swapBoard, in).Get(ctx, &outcome)
	}
	// A build records the failure of its child. Started by hand, this run has to record its own.
	if err != nil && workflow.GetInfo(ctx).ParentWorkflowExecution == nil && hasChange(ctx, recordsBadInput) {
		return recorded(ctx, func() (Outcome, error) { return outcome, err })
	}
	return outcome, err
}
