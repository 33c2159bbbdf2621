package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/fold"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// maxFoldAge is for how many days after its own a stored fold is worth starting from.
const maxFoldAge = 30

// Fold returns the closed days of some series for a list's day, and the version that they are of.
// It starts from the stored folds where there are any, and gives the same without them.
func (l *Ledger) Fold(ctx context.Context, plan fold.Plan, series []ranking.Series, day ranking.Day) (f *fold.Fold, at Version, err error) {
	err = pgx.BeginTxFunc(ctx, l.pool, snapshotTx("1min"), func(tx pgx.Tx) error {
		head, err := readHead(ctx, tx)
		if err != nil {
			return err
		}
		at = head.Version
		f, err = readFold(ctx, tx, plan, series, day, at)
		return err
	})
	if err != nil {
		return nil, 0, fmt.Errorf("fold a list's days: %w", err)
	}
	return f, at, nil
}

// readFold starts from the stored folds, adds their late entries, and moves them on to day.
func readFold(ctx context.Context, snapshot Querier, plan fold.Plan, series []ranking.Series, day ranking.Day, at Version) (*fold.Fold, error) {
	f, wanted := fold.New(plan, day), plan.Span(day)
	madeFor, err := addStoredFolds(ctx, snapshot, f, series)
	if err != nil {
		return nil, err
	}
	byDay := map[ranking.Day][]ranking.Series{} // 0 for those without a stored fold
	for _, one := range series {
		byDay[madeFor[one]] = append(byDay[madeFor[one]], one)
	}
	takeBack := func(day ranking.Day, p cells.Product, c ranking.Counts) { f.Add(day, p, c.Neg()) }
	for storedDay, series := range byDay {
		entering := wanted
		if storedDay != 0 {
			held := plan.Span(storedDay)
			if err := addLateEntries(ctx, snapshot, f, series, held); err != nil {
				return nil, err
			}
			if err := eachDay(ctx, snapshot, series, ranking.Span{First: held.First, Last: wanted.First - 1}, cells.AllShards, at, takeBack); err != nil {
				return nil, err
			}
			entering.First = held.Last + 1
		}
		if err := eachDay(ctx, snapshot, series, entering, cells.AllShards, at, f.Add); err != nil {
			return nil, err
		}
	}
	if blurred := f.Blurred(); len(blurred) > 0 {
		sharp, err := foldAfresh(ctx, snapshot, plan, series, day, blurred, at)
		if err != nil {
			return nil, err
		}
		f.Adopt(sharp, blurred)
	}
	return f, nil
}

// addStoredFolds adds the series' stored folds to f, and returns the day that each series' fold was made for.
func addStoredFolds(ctx context.Context, db Querier, f *fold.Fold, series []ranking.Series) (map[ranking.Series]ranking.Day, error) {
	var (
		madeFor = map[ranking.Series]ranking.Day{}
		one     ranking.Series
		day     ranking.Day
		packed  pgtype.DriverBytes
	)
	rows, _ := db.Query(ctx, `select series, day, packed from folds where plan = $1 and series = any($2) and day between $3 and $4`,
		f.Plan.String(), series, int32(f.Day-maxFoldAge), int32(f.Day))
	_, err := pgx.ForEachRow(rows, []any{(*int32)(&one), (*int32)(&day), &packed}, func() error {
		madeFor[one] = day
		return f.AddPacked(packed, day)
	})
	return madeFor, err
}

// lateEntries is SQL for the journal entries j that came after a stored fold f, for days that it holds.
const lateEntries = `
	buckets b, lateral (select cells from journal where (series, grain, slot) = (b.series, b.grain, b.slot) and version > f.version offset 0) j
	where b.series = f.series and b.grain = 'day' and b.slot <= f.last_day and b.version > f.version`

func addLateEntries(ctx context.Context, db Querier, f *fold.Fold, series []ranking.Series, held ranking.Span) error {
	rows, _ := db.Query(ctx, `
		select b.series, b.slot, 1, j.cells from folds f, `+lateEntries+` and f.plan = $1 and f.series = any($2) and f.shard = 0 and b.slot >= $3`,
		f.Plan.String(), series, int64(held.First))
	return visitCells(rows, ranking.Days, func(b ranking.Bucket, _ origin, packed []byte) error {
		return cells.Unpack(packed, func(p cells.Product, c ranking.Counts) { f.Add(ranking.Day(b.Slot), p, c) })
	})
}

// FoldAfresh folds some shards from their days alone, as those stood at a recent version.
func (l *Ledger) FoldAfresh(ctx context.Context, plan fold.Plan, series []ranking.Series, day ranking.Day, shards []cells.Shard, at Version) (*fold.Fold, error) {
	return foldAfresh(ctx, l.pool, plan, series, day, shards, at)
}

func foldAfresh(ctx context.Context, db Querier, plan fold.Plan, series []ranking.Series, day ranking.Day, shards []cells.Shard, at Version) (*fold.Fold, error) {
	f := fold.New(plan, day)
	return f, eachDay(ctx, db, series, plan.Span(day), shards, at, f.Add)
}
