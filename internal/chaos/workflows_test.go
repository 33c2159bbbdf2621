//go:build chaos

package chaos

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/workflows"
)

// runWorkflow runs a workflow to its end, through any outage, and reports whether it succeeded.
func (s *shop) runWorkflow(name string, daysAgo ranking.Day) bool {
	var input []any
	if !slices.Contains([]string{workflows.RefreshRankingsType, workflows.RetentionType, workflows.FoldListsType}, name) {
		input = append(input, workflows.DateInput{Date: s.calendar.Day(time.Now()) - daysAgo})
	}
	options := client.StartWorkflowOptions{
		ID: "chaos-" + rand.Text(), TaskQueue: workflows.Namespace("").TaskQueue(),
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE, // so that starting again finds the same run
	}
	var failure *temporal.WorkflowExecutionError
	err := await(s.t.Context(), name+" "+options.ID+" ends", func(ctx context.Context) error {
		run, err := s.temporal.ExecuteWorkflow(ctx, options, name, input...)
		if err == nil {
			err = run.Get(ctx, nil)
		}
		if errors.As(err, &failure) {
			return nil
		}
		return err
	})
	if err == nil && failure != nil {
		err = failure
	}
	if err != nil && s.t.Context().Err() == nil {
		s.find("workflow: %v", err)
	}
	return err == nil
}

// workflowRunners keep every type of workflow running, and count the runs that succeed. Each finishes its last run.
func (s *shop) workflowRunners(succeeded *atomic.Int64) (runners []func(context.Context)) {
	for _, names := range [][]string{
		{workflows.WeeklyRankingType},
		{workflows.WeeklyRankingType, workflows.MonthlyRankingType},
		{workflows.RefreshRankingsType},
		{workflows.FoldListsType},
		{workflows.CarryOverType, workflows.RetentionType, workflows.MonthlyRankingType},
	} {
		runners = append(runners, func(ctx context.Context) {
			for turn := 0; ops.Sleep(ctx, 500*time.Millisecond) == nil; turn++ {
				if s.runWorkflow(names[turn%len(names)], ranking.Day(turn/len(names)%2)) {
					succeeded.Add(1)
				}
			}
		})
	}
	return runners
}
