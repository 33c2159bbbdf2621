package activities

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/runs"
	"github.com/shelfrank/shelfrank/workflows"
)

// OpenNextDay writes the live board of the day after the date. The consumers keep it up to date from then on.
func (a *Activities) OpenNextDay(ctx context.Context, when workflows.When) (result workflows.Outcome, err error) {
	date, err := a.date(when, 0)
	if err != nil {
		return result, err
	}
	next := date + 1
	err = a.firstStep(ctx, "day "+next.String(), "open", func(ctx context.Context, step *runs.Step) error {
		if next < a.Ledger.Calendar.Day(a.Ledger.Now())-1 {
			result = outcome("%s is no longer live; its board gets the share of %s from the ledger", next, date)
			return nil
		}
		written, err := live.Projector{Mirror: a.Mirror, Store: a.Live}.Project(ctx, ranking.Daily.On(next))
		step.RowsRead, step.RowsWritten = int64(written), int64(written)
		result = outcome("The live board of %s is open with the share of %s; scores written now: %d", next, date, written)
		return err
	})
	return result, err
}
