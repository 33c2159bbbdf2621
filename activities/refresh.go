package activities

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/workflows"
)

// boardsPerShare keeps a year's backfill to a few dozen activities.
const boardsPerShare = 16

// PlanRefresh finds the boards that are stale or missing.
func (a *Activities) PlanRefresh(ctx context.Context, _ struct{}) (due workflows.Due, err error) {
	err = a.firstStep(ctx, "stale and missing boards", "plan", func(step *ledger.Step) error {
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
		return a.Ledger.Pack(ctx, ledger.Days.All())
	})
	return due, err
}

// RefreshBoards builds and publishes some boards, one by one. A retry skips those that are done.
func (a *Activities) RefreshBoards(ctx context.Context, share workflows.Share) (result workflows.Outcome, err error) {
	err = a.step(ctx, runID(ctx), "build "+share.Boards, func(step *ledger.Step) error {
		builder, err := a.builder(ctx)
		if err != nil {
			return err
		}
		published := 0
		for _, edition := range share.Editions {
			if p, found := builder.State.Publication(edition); found && (int64(p.Version) > share.Version || p.RunID == runID(ctx)) {
				continue
			}
			board, products, err := builder.Whole(ctx, edition)
			if err != nil {
				return fmt.Errorf("build %s: %w", edition, err)
			}
			swapped, err := a.Ledger.Publish(ctx, runID(ctx), board)
			if err != nil {
				return fmt.Errorf("publish %s: %w", edition, err)
			}
			if step.RowsRead += products; swapped {
				step.RowsWritten += int64(len(board.Cells))
				published++
			}
		}
		result = outcome("Published %d of %d boards; any others were already up to date", published, len(share.Editions))
		return nil
	})
	return result, err
}
