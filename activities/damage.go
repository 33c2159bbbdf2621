package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// explainDamage turns cells.ErrDamaged, met while reading a span, into an error that names
// the damaged days and the remedy. It returns any other error as it is.
func (a *Activities) explainDamage(ctx context.Context, span ranking.Span, err error) error {
	if !errors.Is(err, cells.ErrDamaged) {
		return err
	}
	head, unread := a.Ledger.Head(ctx)
	if unread != nil {
		return unread
	}
	var days []string
	for day := span.First; day <= span.Last; day++ {
		if _, err := a.Ledger.Sum(ctx, ledger.DayBucket(day).Window(), cells.AllShards, head.Version); errors.Is(err, cells.ErrDamaged) {
			days = append(days, day.String())
		} else if err != nil {
			return err
		}
		ops.Progress(ctx)
	}
	if len(days) == 0 {
		return err
	}
	return fmt.Errorf("read the counts of %s: %w; run shelfrank rebuild", strings.Join(days, ", "), cells.ErrDamaged)
}
