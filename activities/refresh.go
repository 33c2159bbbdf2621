package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/activity"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/workflows"
)

// boardsPerShare keeps a year's backfill to a few dozen activities.
const boardsPerShare = 16

const refreshSubject = "stale and missing boards"

// RecountOrders counts again the orders whose rate or whose products' parents have changed.
func (a *Activities) RecountOrders(ctx context.Context, _ struct{}) (result workflows.Outcome, err error) {
	err = a.firstStep(ctx, refreshSubject, "recount", func(ctx context.Context, step *runs.Step) error {
		orders, err := a.Ledger.Recount(ctx)
		step.RowsRead, result = int64(orders), outcome("Orders counted again: %d", orders)
		return err
	})
	return result, err
}

// PlanRefresh finds the boards that are stale or missing.
func (a *Activities) PlanRefresh(ctx context.Context, _ struct{}) (due workflows.Due, err error) {
	err = a.firstStep(ctx, refreshSubject, "plan", func(ctx context.Context, step *runs.Step) error {
		builder, err := a.builder(ctx)
		if err != nil {
			return err
		}
		editions, err := builder.Due(ctx)
		if err != nil {
			return err
		}
		if step.RowsRead = int64(len(editions)); len(editions) == 0 {
			due.Outcome = outcome("Every board is up to date")
			return nil
		}
		due.Outcome = outcome("Stale or missing boards: %d", len(editions))
		for share := range slices.Chunk(editions, boardsPerShare) {
			words := "the " + share[0].String()
			if len(share) > 1 {
				words = fmt.Sprintf("%d boards, from %s back to the %s", len(share), words, share[len(share)-1])
			}
			due.Shares = append(due.Shares, workflows.Share{Boards: words, Editions: share, Version: int64(builder.State.Version)})
		}
		return nil
	})
	return due, err
}

// RefreshBoards builds and publishes some boards, one by one, and goes on past one that fails. A retry skips those that are done.
func (a *Activities) RefreshBoards(ctx context.Context, share workflows.Share) (result workflows.Outcome, err error) {
	// A board that hangs ends the attempt, so the next one starts from the other end.
	if activity.GetInfo(ctx).Attempt%2 == 0 {
		slices.Reverse(share.Editions)
	}
	err = a.step(ctx, runID(ctx), "build "+share.Boards, func(ctx context.Context, step *runs.Step) error {
		builder, err := a.builder(ctx)
		if err != nil {
			return err
		}
		var (
			published        int
			failure, damaged error
		)
		for _, edition := range share.Editions {
			if p, found := builder.State.Publication(edition); found && (int64(p.Version) > share.Version || p.RunID == runID(ctx)) {
				continue
			}
			work, swap, err := builder.Publish(ctx, runID(ctx), edition)
			switch step.RowsRead += work.Read; {
			case swap.Published:
				published, step.RowsWritten = published+1, step.RowsWritten+work.Kept
			case errors.Is(err, cells.ErrDamaged):
				damaged = cmp.Or(damaged, err)
			case errors.Is(err, runs.ErrEnded), err != nil && ctx.Err() != nil:
				return err
			default:
				failure = cmp.Or(failure, err)
			}
			ops.Progress(ctx)
		}
		result = outcome("Published %d of %d boards; any others were already up to date", published, len(share.Editions))
		return cmp.Or(failure, damaged) // damage ends the retries, so it comes last
	})
	return result, err
}
