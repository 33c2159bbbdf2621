package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/shelfrank/shelfrank/internal/builds"
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/workflows"
)

// boardsPerShare keeps a year's backfill to a few dozen activities.
const boardsPerShare = 16

// PlanRefresh finds the boards that are stale or missing.
func (a *Activities) PlanRefresh(ctx context.Context, _ struct{}) (due workflows.Due, err error) {
	err = a.firstStep(ctx, "stale and missing boards", "plan", func(ctx context.Context, step *ledger.Step) error {
		builder, err := a.builder(ctx)
		if err != nil {
			return err
		}
		short, err := a.Ledger.ShortBoards(ctx)
		if err != nil {
			return err
		}
		editions := builder.Due(time.Now(), short...)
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
	err = a.step(ctx, runID(ctx), "build "+share.Boards, func(ctx context.Context, step *ledger.Step) error {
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
			switch swapped, err := a.refreshBoard(ctx, builder, edition, step); {
			case swapped:
				published++
			case errors.Is(err, cells.ErrDamaged):
				damaged = cmp.Or(damaged, err)
			case errors.Is(err, ledger.ErrRunEnded), err != nil && ctx.Err() != nil:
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

func (a *Activities) refreshBoard(ctx context.Context, builder builds.Builder, edition ranking.Edition, step *ledger.Step) (swapped bool, err error) {
	var (
		board    ledger.Board
		products int64
	)
	if err = a.Ledger.Pack(ctx, ledger.DayWindow(edition.Span())); err == nil {
		ops.Progress(ctx)
		board, products, err = builder.Whole(ctx, edition)
	}
	if err != nil {
		return false, fmt.Errorf("build the %s: %w", edition, a.explainDamage(ctx, edition.Span(), err))
	}
	if swapped, err = a.Ledger.Publish(ctx, runID(ctx), board); err != nil {
		return false, fmt.Errorf("publish the %s: %w", edition, err)
	}
	if step.RowsRead += products; swapped {
		step.RowsWritten += int64(len(board.Cells))
	}
	return swapped, nil
}
