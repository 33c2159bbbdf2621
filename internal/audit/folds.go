package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/fold"
)

// checkFolds compares the stored sums of the lists' closed days with those days' counts.
func (in inspection) checkFolds(ctx context.Context) error {
	stored, err := in.snapshot.StoredFolds(ctx)
	if err != nil {
		return err
	}
	for _, f := range stored {
		subject := fmt.Sprintf("series %d before %s", f.Series, f.Day)
		read, afresh, err := in.snapshot.FoldBothWays(ctx, f)
		switch {
		case errors.Is(err, fold.ErrDamaged):
			in.differs("folds", subject, 0, "it cannot be read")
		case errors.Is(err, cells.ErrDamaged): // the check of the counts names that day
		case err != nil:
			return err
		default:
			for p, how := range read.Differences(afresh) {
				in.differs("folds", subject, p, "%s", how)
			}
		}
	}
	return nil
}
