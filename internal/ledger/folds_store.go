package ledger

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/fold"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// A large fold is not written again for each late event. Until it is, readers add those from the journal.
const (
	foldToLateSize = 100           // it is written again once they are a hundredth of its size,
	maxLateTime    = 6 * time.Hour // or once it is this old
)

// neededFold names a fold that a list can use.
type neededFold struct {
	plan   fold.Plan
	series ranking.Series
}

func (d *Definitions) neededFolds() []neededFold {
	needed := map[neededFold]bool{}
	for _, list := range d.Lists {
		for _, part := range fold.Decaying(d.ListFormula(list, ranking.Span{}, ""), list.HalfLife) {
			for _, series := range d.allSeries() {
				if series.Signal() == part.Signal {
					needed[neededFold{part.Plan, series}] = true
				}
			}
		}
		for _, part := range fold.Launches(list, d.Signals) {
			needed[neededFold{part.Plan, ranking.SeriesOf(part.Signal, ranking.WholeShop)}] = true
		}
	}
	return slices.SortedFunc(maps.Keys(needed), func(a, b neededFold) int { return int(a.series - b.series) })
}

// FoldLists stores today's folds that are missing or behind, deletes those that no list needs, and returns how many it stored.
// If it is interrupted, call it again.
func (l *Ledger) FoldLists(ctx context.Context) (stored int, err error) {
	d, err := l.Definitions(ctx)
	if err != nil {
		return 0, err
	}
	var (
		today, needed = l.Calendar.Day(l.Now()), d.neededFolds()
		plans         []string
		series        []ranking.Series
		firsts, lasts []int64
	)
	for _, n := range needed {
		span := n.plan.Span(today)
		plans, series = append(plans, n.plan.String()), append(series, n.series)
		firsts, lasts = append(firsts, int64(span.First)), append(lasts, int64(span.Last))
	}
	rows, _ := l.pool.Query(ctx, `
		with needed as (
			select * from unnest($1::text[], $2::integer[], $3::bigint[], $4::bigint[]) with ordinality n (plan, series, first, last, place)
			where exists (select from buckets where series = n.series and grain = 'day' and slot between n.first and n.last)),
		dropped as (delete from folds where (plan, series) not in (select plan, series from needed))
		select n.place - 1 from needed n left join folds f on (f.plan, f.series, f.shard) = (n.plan, n.series, 0)
		where f.day is distinct from $5 or (
			select sum(length(j.cells)) * $6 >= (select sum(length(packed)) from folds where (plan, series) = (f.plan, f.series))
			       or count(*) > 0 and f.version < `+clockVersion+` - $7
			from `+lateEntries+`)
		order by 1`, plans, series, firsts, lasts, int32(today), foldToLateSize, maxLateTime.Microseconds())
	due, err := pgx.CollectRows(rows, pgx.RowTo[int])
	if err != nil {
		return 0, fmt.Errorf("find the folds that are due: %w", err)
	}
	for stored, at := range due {
		if err := l.storeFold(ctx, needed[at], today); err != nil {
			return stored, fmt.Errorf("fold a list's days: %w", err)
		}
	}
	return len(due), nil
}

func (l *Ledger) storeFold(ctx context.Context, n neededFold, day ranking.Day) error {
	head, err := l.Head(ctx)
	if err != nil {
		return err
	}
	f, err := l.FoldAfresh(ctx, n.plan, []ranking.Series{n.series}, day, cells.AllShards, head.Version)
	if err != nil {
		return err
	}
	return pgx.BeginTxFunc(ctx, l.pool, upkeepTx, func(tx pgx.Tx) error {
		// Pruning waits, so that a version which is found known keeps the journal after it. So does another writer of this fold.
		if _, err := tx.Exec(ctx, `set local lock_timeout = 0; select pg_advisory_xact_lock(`+pruneLock+`)`); err != nil {
			return err
		}
		for _, shard := range cells.AllShards {
			if _, err := tx.Exec(ctx, `
				insert into folds (plan, series, shard, day, last_day, version, packed) values ($1, $2, $3, $4, $5, $6, $7)
				on conflict (plan, series, shard) do update set day = $4, last_day = $5, version = $6, packed = $7`,
				n.plan.String(), n.series, shard, int32(day), int32(n.plan.Span(day).Last), head.Version, f.Pack(shard)); err != nil {
				return err
			}
		}
		return stillKnown(ctx, tx, head.Version)
	})
}
