package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Waiting returns, newest first, the published boards that are stale, and the missing ones that have data and whose nightly time has passed.
func Waiting(l *ledger.Ledger, state *mirror.State) []ranking.Edition {
	var waiting []ranking.Edition
	for p := range state.Publications() {
		if state.Stale(p) {
			waiting = append(waiting, p.Edition)
		}
	}
	for _, day := range state.Days() {
		for _, period := range ranking.PublishedPeriods() {
			for _, e := range period.EditionsWith(day) {
				if _, built := state.Publication(e); !built && !e.Due(l.Calendar).After(l.Now()) {
					waiting = append(waiting, e)
				}
			}
		}
	}
	return newestFirst(waiting)
}

func newestFirst(editions []ranking.Edition) []ranking.Edition {
	slices.SortFunc(editions, func(a, b ranking.Edition) int {
		return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(a.Period, b.Period))
	})
	return slices.Compact(editions)
}

// Due returns, newest first, the boards to build: those that are Waiting, of another depth, or run short.
// A board that is stale only because of parents which cannot have changed it is marked as current instead.
func (b Builder) Due(ctx context.Context) ([]ranking.Edition, error) {
	marked, err := b.markUnaffectedCurrent(ctx)
	if err != nil {
		return nil, fmt.Errorf("find the boards that new parents change: %w", err)
	}
	due := slices.DeleteFunc(Waiting(b.Ledger, b.State), func(e ranking.Edition) bool { return marked[e] })

	var (
		board    Board
		products []cells.Product
	)
	rows, _ := b.Ledger.Pool().Query(ctx, `
		select period, last_day - date '1970-01-01', depth, complete, case when not complete then products end from boards`)
	_, err = pgx.ForEachRow(rows, []any{&board.Edition.Period, (*int32)(&board.Edition.Last), &board.Depth, &board.Complete, &products}, func() error {
		board.Lines = board.Lines[:0]
		for _, p := range products {
			board.Lines = append(board.Lines, Line{Entry: mirror.Entry{Product: p}})
		}
		if board.Depth != b.Depth || b.runsShort(&board) {
			due = append(due, board.Edition)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("find the boards that run short: %w", err)
	}
	return newestFirst(due), nil
}

// markUnaffectedCurrent finds the boards that are stale only because products got other parents, though none of
// those products has a count in the board's days. It moves them to the present version, and returns them.
func (b Builder) markUnaffectedCurrent(ctx context.Context) (marked map[ranking.Edition]bool, err error) {
	var (
		candidates []ledger.Publication
		oldest     = b.State.Version
		days       = ranking.Span{First: 1 << 30}
	)
	for p := range b.State.Publications() {
		if b.State.ParentsVersion > p.Version && b.State.WeightsVersion <= p.Version && !b.State.CountsChanged(p) {
			candidates, oldest = append(candidates, p), min(oldest, p.Version)
			days = ranking.Span{First: min(days.First, p.Edition.Span().First), Last: max(days.Last, p.Edition.Last)}
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	lastMove, err := b.lastMoves(ctx, oldest, days)
	if err != nil {
		return nil, err
	}

	var marks pgx.Batch
	marked = map[ranking.Edition]bool{}
	for _, p := range candidates {
		affected := false
		for day := p.Edition.Span().First; day <= p.Edition.Last; day++ {
			affected = affected || lastMove[day] > p.Version
		}
		if !affected {
			marked[p.Edition] = true
			marks.Queue(`update boards set version = $4 where period = $1 and last_day = $2 and version = $3`, p.Edition.Period, p.Edition.Last.Time(), p.Version, b.State.Version)
		}
	}
	marks.Queue(`update boards_revision set revision = revision + 1`)
	return marked, b.Ledger.Pool().SendBatch(ctx, &marks).Close()
}

// lastMoves returns for each day when a product with counts in it last changed its parent, if that was after a version.
func (b Builder) lastMoves(ctx context.Context, after ledger.Version, days ranking.Span) (map[ranking.Day]ledger.Version, error) {
	moved, err := b.Ledger.MovedProducts(ctx, after)
	if err != nil {
		return nil, err
	}
	shards, lastMove := map[cells.Shard]struct{}{}, map[ranking.Day]ledger.Version{}
	for p := range moved {
		shards[p.Shard()] = struct{}{}
	}
	err = b.Ledger.EachCell(ctx, b.State.WholeShop(), days.Window(), slices.Collect(maps.Keys(shards)), b.State.Version,
		func(bucket ranking.Bucket, p cells.Product, _ ranking.Counts) {
			if when, isMoved := moved[p]; isMoved {
				lastMove[ranking.Day(bucket.Slot)] = max(lastMove[ranking.Day(bucket.Slot)], when)
			}
		})
	// A damaged day may hold any product, so every board is built again. The builds that need that day then report it.
	if errors.Is(err, cells.ErrDamaged) {
		for day := days.First; day <= days.Last; day++ {
			lastMove[day] = b.State.Version
		}
		return lastMove, nil
	}
	return lastMove, err
}
