package activities

import (
	"context"
	"fmt"
	"slices"

	"github.com/shelfrank/shelfrank/internal/builds"
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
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

	err = a.firstStep(ctx, plan.Board, "plan", func(ctx context.Context, step *ledger.Step) error {
		if err := a.Ledger.Pack(ctx, ledger.DayWindow(span)); err != nil {
			return a.explainDamage(ctx, span, err)
		}
		ops.Progress(ctx)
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

// plannedBuilder also reports whether a plan still holds: the weights and the parents are those of
// its version, and the ledger can still be read there.
func (a *Activities) plannedBuilder(ctx context.Context, planned ledger.Version) (builder builds.Builder, holds bool, err error) {
	if builder, err = a.builder(ctx); err != nil || builder.State.Regrouped(ledger.Publication{Version: planned}) {
		return builder, false, err
	}
	holds, err = a.Ledger.Knows(ctx, planned)
	return builder, holds, err
}

// SumPartition sums some shards and stages the best of each. A retry goes on after the last one staged.
func (a *Activities) SumPartition(ctx context.Context, part workflows.Partition) (result workflows.Outcome, err error) {
	version := ledger.Version(part.Version)
	err = a.step(ctx, runID(ctx), fmt.Sprintf("sum part %d", part.Number), func(ctx context.Context, step *ledger.Step) error {
		builder, holds, err := a.plannedBuilder(ctx, version)
		if err != nil || !holds {
			result = outcome("Summed nothing: the weights or a product's parent changed, so the next step sums the whole board")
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
				return a.explainDamage(ctx, part.Edition.Span(), err)
			}
			if err := a.Ledger.StageShard(ctx, runID(ctx), version, shard, cells.Pack(kept)); err != nil {
				return err
			}
			step.RowsRead, step.RowsWritten = step.RowsRead+products, step.RowsWritten+int64(len(kept))
			ops.Progress(ctx)
		}
		result = outcome("Summed %d products and kept the %d that could reach the board", step.RowsRead, step.RowsWritten)
		return nil
	})
	return result, err
}

// StageBoard ranks what the partitions kept and stages the board.
func (a *Activities) StageBoard(ctx context.Context, plan workflows.Plan) (result workflows.Outcome, err error) {
	err = a.step(ctx, runID(ctx), "stage", func(ctx context.Context, step *ledger.Step) (err error) {
		var board ledger.Board
		if board, step.RowsRead, err = a.rank(ctx, plan); err != nil {
			return a.explainDamage(ctx, plan.Edition.Span(), err)
		}
		step.RowsWritten, result = int64(len(board.Cells)), outcome("Staged the %s, %d products deep", plan.Board, len(board.Cells))
		return a.Ledger.StageBoard(ctx, runID(ctx), board)
	})
	return result, err
}

// rank sums the whole board itself when the partitions' work will not do. Planning again
// instead would never end while a catalog feed keeps moving variants.
func (a *Activities) rank(ctx context.Context, plan workflows.Plan) (board ledger.Board, products int64, err error) {
	version, shards := ledger.Version(plan.Version), slices.Concat(plan.Partitions...)
	builder, holds, err := a.plannedBuilder(ctx, version)
	if err != nil {
		return board, 0, err
	}
	staged, err := a.Ledger.StagedShards(ctx, runID(ctx), version, shards)
	if err != nil {
		return board, 0, err
	}
	if holds && len(staged) == len(shards) {
		var kept cells.Tally
		for _, packed := range staged {
			if err := kept.AddPacked(packed); err != nil {
				return board, 0, err
			}
		}
		if board = builder.Board(plan.Edition, version, plan.WindowDays, &kept); !builder.RunsShort(board) {
			return board, kept.Products(), nil
		}
	}
	return builder.Whole(ctx, plan.Edition)
}

// SwapBoard publishes a staged board. It is recorded as a step of the run that staged it.
func (a *Activities) SwapBoard(ctx context.Context, staged workflows.Staged) (result workflows.Outcome, err error) {
	err = a.step(ctx, staged.RunID, "publish", func(ctx context.Context, step *ledger.Step) error {
		swap, err := a.Ledger.PublishStaged(ctx, staged.RunID)
		step.RowsRead, result = int64(swap.Products), outcome("Left the %s as it is: a build from newer data was published first", swap.Edition)
		if swap.Published {
			step.RowsWritten, result = step.RowsRead, outcome("Published the %s, %d products deep", swap.Edition, swap.Products)
		}
		return err
	})
	return result, err
}
