package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/fold"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// StoredFold names one of the stored folds.
type StoredFold struct {
	Plan   fold.Plan
	Series ranking.Series
	Day    ranking.Day
}

// StoredFolds returns the stored folds that a list can use.
func (s *Snapshot) StoredFolds(ctx context.Context) ([]StoredFold, error) {
	var (
		needed = s.Definitions.neededFolds()
		plans  []string
		series []ranking.Series
	)
	for _, n := range needed {
		plans, series = append(plans, n.plan.String()), append(series, n.series)
	}
	rows, _ := s.Query(ctx, `
		select n.place - 1, max(f.day) from unnest($1::text[], $2::integer[]) with ordinality n (plan, series, place)
		join folds f using (plan, series) group by n.place, n.series, n.plan order by n.series, n.plan`, plans, series)
	stored, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (StoredFold, error) {
		var at, day int32
		err := row.Scan(&at, &day)
		return StoredFold{needed[at].plan, needed[at].series, ranking.Day(day)}, err
	})
	if err != nil {
		return nil, fmt.Errorf("list the stored folds: %w", err)
	}
	return stored, nil
}

// FoldBothWays returns a stored fold with its late entries, as lists read it, and the same made from its days alone.
func (s *Snapshot) FoldBothWays(ctx context.Context, f StoredFold) (read, afresh *fold.Fold, err error) {
	series := []ranking.Series{f.Series}
	if read, err = readFold(ctx, s, f.Plan, series, f.Day, s.Head.Version); err != nil {
		return nil, nil, err
	}
	afresh, err = foldAfresh(ctx, s, f.Plan, series, f.Day, cells.AllShards, s.Head.Version)
	return read, afresh, err
}
