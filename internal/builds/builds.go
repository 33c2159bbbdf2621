// Package builds makes the weekly and monthly boards that get published.
package builds

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// spare is how many times deeper than it is shown a board is built, so that
// products can sell out or be hidden without a rebuild.
const spare = 10

// Builder builds boards under the weights and parents of one state.
type Builder struct {
	Ledger *ledger.Ledger
	State  *mirror.State
	Depth  int
	// Size is how many products a board holds, if more than the usual spare.
	Size int
}

// Due returns, newest first, the published boards that are stale, the missing ones
// that have data and whose nightly time has passed, and any others given.
func (b Builder) Due(now time.Time, others ...ranking.Edition) []ranking.Edition {
	due := map[ranking.Edition]struct{}{}
	for _, e := range others {
		due[e] = struct{}{}
	}
	for p := range b.State.Publications() {
		if b.State.Stale(p) || p.Depth != b.Depth {
			due[p.Edition] = struct{}{}
		}
	}
	addIfMissing := func(e ranking.Edition) {
		if _, built := b.State.Publication(e); !built && !e.Due(b.Ledger.Calendar).After(now) {
			due[e] = struct{}{}
		}
	}
	for day := range b.State.DaysWithData() {
		addIfMissing(ranking.Monthly.Edition(day))
		for last := day; last < day+7; last++ {
			addIfMissing(ranking.Weekly.Edition(last))
		}
	}
	return slices.SortedFunc(maps.Keys(due), func(a, b ranking.Edition) int {
		return cmp.Or(cmp.Compare(b.Last, a.Last), cmp.Compare(a.Period, b.Period))
	})
}

// Whole builds a board in one go, as deep as it takes to fill it, and says how many products it had to choose from.
func (b Builder) Whole(ctx context.Context, e ranking.Edition) (board ledger.Board, products int64, err error) {
	tally, err := b.Ledger.Sum(ctx, ledger.DayWindow(e.Span()), cells.AllShards, b.State.Version)
	if err != nil {
		return board, 0, err
	}
	_, windowDays := b.State.Activity(ledger.DayWindow(e.Span()))
	board = b.Board(e, b.State.Version, windowDays, tally)
	for b.Size = b.size(); b.RunsShort(board); board = b.Board(e, b.State.Version, windowDays, tally) {
		b.Size *= spare
	}
	return board, tally.Products(), nil
}

// RunsShort reports whether so much of a board is hidden or sold out that it cannot fill its depth.
func (b Builder) RunsShort(board ledger.Board) bool {
	listed := 0
	b.State.Catalog(func(c *mirror.Catalog) {
		for _, cell := range board.Cells {
			if _, listable := c.Listing(cell.Product); listable {
				listed++
			}
		}
	})
	return !board.Complete && listed < b.Depth
}

func (b Builder) size() int { return max(b.Size, spare*b.Depth) }

// Shard sums one shard at a version and keeps what could reach the board: its best products, and every
// variant and parent, since the rest of a family may be in other shards.
func (b Builder) Shard(ctx context.Context, e ranking.Edition, at ledger.Version, shard cells.Shard) (kept []cells.Cell, products int64, err error) {
	tally, err := b.Ledger.Sum(ctx, ledger.DayWindow(e.Span()), []cells.Shard{shard}, at)
	if err != nil {
		return nil, 0, err
	}
	b.State.Catalog(func(c *mirror.Catalog) {
		loners := func(yield func(cells.Product) bool) {
			for p, counts := range tally.All() {
				if products++; c.InFamily(p) {
					kept = append(kept, cells.Cell{Product: p, Counts: counts})
				} else if !yield(p) {
					return
				}
			}
		}
		r := b.ranker(c, tally)
		best := r.Top(loners, spare*b.Depth)
		for _, entry := range best {
			kept = append(kept, cells.Cell{Product: entry.Product, Counts: tally.Of(entry.Product)})
		}
	})
	return kept, products, nil
}

// Board ranks the counts of an edition: all of them, or what Shard kept of each shard.
func (b Builder) Board(e ranking.Edition, at ledger.Version, windowDays int, tally *cells.Tally) ledger.Board {
	board := ledger.Board{Publication: ledger.Publication{Edition: e, Version: at, Depth: b.Depth, WindowDays: windowDays, Weights: b.State.Weights}}
	b.State.Catalog(func(c *mirror.Catalog) {
		r := b.ranker(c, tally)
		for _, entry := range r.Top(c.Members(mirror.Group{}), b.size()) {
			counts, _ := r.Counts(entry.Product)
			board.Cells = append(board.Cells, cells.Cell{Product: entry.Product, Counts: counts})
		}
	})
	board.Complete = len(board.Cells) < b.size()
	return board
}

func (b Builder) ranker(c *mirror.Catalog, tally *cells.Tally) mirror.Ranker {
	r := b.State.Ranker(c, tally, nil)
	r.IncludeAll = true
	return r
}
