package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/builds"
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/workflows"
)

var errMoved = errors.New("the build must be planned again")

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

	err = a.firstStep(ctx, plan.Board, "plan", func(step *ledger.Step) error {
		if err := a.Ledger.Pack(ctx, ledger.DayWindow(span)); err != nil {
			return err
		}
		state, err := a.Mirror.Sync(ctx)
		if err != nil {
			return err
		}
		plan.Version, plan.Partitions = int64(state.Version), [][]cells.Shard{cells.AllShards}
		_, plan.WindowDays = state.Activity(ledger.DayWindow(span))
		step.RowsRead = int64(plan.WindowDays)
		state.Catalog(func(c *mirror.Catalog) {
			if c.Size() >= partitionedFrom {
				plan.Partitions = slices.Collect(slices.Chunk(cells.AllShards, shardsPerPartition))
			} else {
				plan.Partitions[0] = cells.AllShards[:cells.Product(c.Size()).Shard()+1]
			}
		})
		return nil
	})
	plan.Outcome = outcome("The %s covers %s to %s; %d of its days have data", plan.Board, span.First, span.Last, plan.WindowDays)
	return plan, err
}

// plannedBuilder fails if the weights or the parents are no longer those of the planned version.
func (a *Activities) plannedBuilder(ctx context.Context, planned ledger.Version) (builds.Builder, error) {
	builder, err := a.builder(ctx)
	if err != nil {
		return builder, err
	}
	if builder.State.Regrouped(ledger.Publication{Version: planned}) {
		return builder, fmt.Errorf("%w: the weights or a product's parent changed", errMoved)
	}
	known, err := a.Ledger.Knows(ctx, planned)
	if err == nil && !known {
		err = fmt.Errorf("%w: %w", errMoved, ledger.ErrUnknownVersion)
	}
	return builder, err
}

// SumPartition sums some shards and stages the best of each. A retry goes on after the last one staged.
func (a *Activities) SumPartition(ctx context.Context, part workflows.Partition) (result workflows.Outcome, err error) {
	version := ledger.Version(part.Version)
	err = a.step(ctx, runID(ctx), fmt.Sprintf("sum part %d", part.Number), func(step *ledger.Step) error {
		builder, err := a.plannedBuilder(ctx, version)
		if err != nil {
			return err
		}
		staged, err := a.Ledger.StagedShards(ctx, runID(ctx), version, part.Shards)
		if err != nil {
			return err
		}
		for _, shard := range part.Shards {
			if _, done := staged[shard]; done {
				continue
			}
			kept, products, err := builder.Shard(ctx, part.Edition, version, shard)
			if err != nil {
				return err
			}
			if err := a.Ledger.StageShard(ctx, runID(ctx), version, shard, cells.Pack(kept)); err != nil {
				return err
			}
			step.RowsRead, step.RowsWritten = step.RowsRead+products, step.RowsWritten+int64(len(kept))
		}
		result = outcome("Summed %d products and kept the %d that could reach the board", step.RowsRead, step.RowsWritten)
		return nil
	})
	return result, err
}

// StageBoard ranks what the partitions kept and stages the board.
func (a *Activities) StageBoard(ctx context.Context, plan workflows.Plan) (result workflows.Outcome, err error) {
	version, shards := ledger.Version(plan.Version), slices.Concat(plan.Partitions...)
	err = a.step(ctx, runID(ctx), "stage", func(step *ledger.Step) error {
		builder, err := a.plannedBuilder(ctx, version)
		if err != nil {
			return err
		}
		staged, err := a.Ledger.StagedShards(ctx, runID(ctx), version, shards)
		if err != nil {
			return err
		}
		if len(staged) < len(shards) {
			return fmt.Errorf("%w: a staged shard is gone", errMoved)
		}
		var kept cells.Tally
		for _, packed := range staged {
			if err := kept.AddPacked(packed); err != nil {
				return err
			}
		}
		board := builder.Board(plan.Edition, version, plan.WindowDays, &kept)
		if builder.RunsShort(board) {
			if board, _, err = builder.Whole(ctx, plan.Edition); err != nil {
				return err
			}
		}
		step.RowsRead, step.RowsWritten = kept.Products(), int64(len(board.Cells))
		result = outcome("Staged the %s, %d products deep", plan.Board, len(board.Cells))
		return a.Ledger.StageBoard(ctx, runID(ctx), board)
	})
	return result, err
}

// SwapBoard publishes a staged board. It is recorded as a step of the run that staged it.
func (a *Activities) SwapBoard(ctx context.Context, staged workflows.Staged) (result workflows.Outcome, err error) {
	err = a.step(ctx, staged.RunID, "publish", func(step *ledger.Step) error {
		swap, err := a.Ledger.PublishStaged(ctx, staged.RunID)
		step.RowsRead, result = int64(swap.Products), outcome("Left the %s as it is: a build from newer data was published first", swap.Edition)
		if swap.Published {
			step.RowsWritten, result = step.RowsRead, outcome("Published the %s, %d products deep", swap.Edition, swap.Products)
		}
		return err
	})
	return result, err
}
