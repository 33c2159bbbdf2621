package activities

import (
	"context"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/publish"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/workflows"
)

// Below partitionedFrom products, handing out partitions takes longer than summing them.
const (
	partitionedFrom    = 5000
	shardsPerPartition = 2
)

// PlanBuild chooses the board, the version of the ledger and the partitions.
func (a *Activities) PlanBuild(ctx context.Context, request workflows.BuildRequest) (plan workflows.Plan, err error) {
	date, err := a.date(request.When, -1)
	if err != nil {
		return plan, err
	}
	plan.Edition = request.Period.Edition(date)
	plan.Board = plan.Edition.String()
	span := plan.Edition.Span()

	err = a.firstStep(ctx, plan.Board, "plan", func(ctx context.Context, step *runs.Step) error {
		builder, err := a.builder(ctx)
		if err != nil {
			return err
		}
		if err := builder.Pack(ctx, plan.Edition); err != nil {
			return err
		}
		state := builder.State
		plan.Version, plan.WindowDays = int64(state.Version), state.DaysWithData(plan.Edition.Timeframe(), "")
		step.RowsRead = int64(plan.WindowDays)
		state.Catalog(func(c *mirror.Catalog) {
			plan.Partitions = [][]cells.Shard{cells.AllShards[:min(c.Last()/cells.PageSize+1, cells.ShardCount)]}
			if c.Size() >= partitionedFrom {
				plan.Partitions = slices.Collect(slices.Chunk(cells.AllShards, shardsPerPartition))
			}
		})
		return nil
	})
	plan.Outcome = outcome("The %s covers %s to %s; %d of its days have data", plan.Board, span.First, span.Last, plan.WindowDays)
	return plan, err
}

// SumPartition sums some shards and stages the best of each. A retry goes on after the last one staged.
func (a *Activities) SumPartition(ctx context.Context, part workflows.Partition) (result workflows.Outcome, err error) {
	version := ledger.Version(part.Version)
	err = a.step(ctx, runID(ctx), fmt.Sprintf("sum part %d", part.Number), func(ctx context.Context, step *runs.Step) error {
		builder, err := a.builder(ctx)
		if err != nil {
			return err
		}
		if holds, err := builder.Holds(ctx, version); err != nil || !holds {
			result = outcome("Summed nothing: the weights or a product's parent changed, so the next step sums the whole board")
			return err
		}
		for _, shard := range part.Shards {
			work, err := builder.StageShard(ctx, runID(ctx), part.Edition, version, shard)
			if err != nil {
				return err
			}
			step.RowsRead, step.RowsWritten = step.RowsRead+work.Read, step.RowsWritten+work.Kept
		}
		result = outcome("Summed %d products and kept the %d that could reach the board", step.RowsRead, step.RowsWritten)
		return nil
	})
	return result, err
}

// StageBoard ranks what the partitions kept and stages the board.
func (a *Activities) StageBoard(ctx context.Context, plan workflows.Plan) (result workflows.Outcome, err error) {
	err = a.step(ctx, runID(ctx), "stage", func(ctx context.Context, step *runs.Step) error {
		builder, err := a.builder(ctx)
		if err != nil {
			return err
		}
		work, err := builder.Stage(ctx, runID(ctx), publish.Plan{
			Edition: plan.Edition, Version: ledger.Version(plan.Version), WindowDays: plan.WindowDays, Shards: slices.Concat(plan.Partitions...),
		})
		step.RowsRead, step.RowsWritten, result = work.Read, work.Kept, outcome("Staged the %s, %d products deep", plan.Board, work.Kept)
		return err
	})
	return result, err
}

// SwapBoard publishes a staged board. It is recorded as a step of the run that staged it.
func (a *Activities) SwapBoard(ctx context.Context, staged workflows.Staged) (result workflows.Outcome, err error) {
	err = a.step(ctx, staged.RunID, "publish", func(ctx context.Context, step *runs.Step) error {
		swap, err := publish.Swap(ctx, a.Ledger.Pool(), staged.RunID, ranking.Edition{})
		step.RowsRead, result = int64(swap.Products), outcome("Left the %s as it is: a build from newer data was published first", swap.Edition)
		if swap.Published {
			step.RowsWritten, result = step.RowsRead, outcome("Published the %s, %d products deep", swap.Edition, swap.Products)
		}
		return err
	})
	return result, err
}
