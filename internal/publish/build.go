package publish

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/runs"
)

// depthFactor is how many times deeper than it is shown a board is built, so that
// products can sell out or be hidden without a rebuild.
const depthFactor = 10

// Builder builds boards under the weights and parents of one state.
type Builder struct {
	Ledger *ledger.Ledger
	State  *mirror.State
	Depth  int
}

// Plan fixes what the parts of a build sum. Without any Shards, the board is summed in one piece.
type Plan struct {
	Edition    ranking.Edition
	Version    ledger.Version
	WindowDays int
	Shards     []cells.Shard
}

// Pack makes an edition's days quick to sum.
func (b Builder) Pack(ctx context.Context, e ranking.Edition) error {
	return b.Ledger.Pack(ctx, b.State.WholeShop(), e.Span().Window())
}

// Holds reports whether work that was planned at a version is still valid: the weights
// and the parents are those of that version, and the ledger can still be read there.
func (b Builder) Holds(ctx context.Context, planned ledger.Version) (bool, error) {
	if b.State.RulesChanged(planned) {
		return false, nil
	}
	return b.Ledger.Knows(ctx, planned)
}

func (b Builder) formula(e ranking.Edition) ranking.Formula {
	return b.State.Formula(e.Timeframe(), "")
}

func (b Builder) sum(ctx context.Context, e ranking.Edition, shards []cells.Shard, at ledger.Version) ([]*cells.Tally, error) {
	return b.State.SumTerms(ctx, b.formula(e), func(ctx context.Context, series []ranking.Series, w ranking.Window) (*cells.Tally, error) {
		defer ops.Progress(ctx)
		return b.Ledger.Sum(ctx, series, w, shards, at)
	})
}

// Work counts the products that a step of a build went through, and those that it kept.
type Work struct{ Read, Kept int64 }

// Stage ranks a board and keeps it aside until Swap. It uses the plan's staged shards if it can, and else sums
// the board itself. Planning again instead would never end while a catalog feed keeps moving variants.
func (b Builder) Stage(ctx context.Context, runID string, plan Plan) (work Work, err error) {
	board, read, err := b.fromShards(ctx, runID, plan)
	if board == nil && err == nil {
		board, read, err = b.fromLedger(ctx, plan.Edition)
	}
	if err != nil {
		return work, err
	}
	products, scores := make([]int32, len(board.Lines)), make([]string, len(board.Lines))
	for i, line := range board.Lines {
		products[i], scores[i] = int32(line.Product), ranking.Show(line.Value)
	}
	stored := packLines(board.Formula, board.Lines)
	return Work{read, int64(len(products))}, runs.WhileRunning(ctx, b.Ledger.Pool(), runID, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			insert into staged_boards values ($1, $2, $3, $4, $5, $6, $7, now(), $8, $9, $10, $11, $12)
			on conflict (run_id, period, last_day) do update set `+replaceBoard+` where excluded.version > staged_boards.version`,
			board.Edition.Period, board.Edition.Last.Time(), board.Version, board.Depth, board.Complete, board.WindowDays, board.Weights,
			runID, products, scores, stored.core, stored.further)
		return err
	})
}

// fromLedger builds a board as deep as it takes to fill it.
func (b Builder) fromLedger(ctx context.Context, e ranking.Edition) (_ *Board, read int64, err error) {
	plan := Plan{Edition: e, Version: b.State.Version, WindowDays: b.State.DaysWithData(e.Timeframe(), "")}
	tallies, err := b.sum(ctx, e, cells.AllShards, plan.Version)
	if err != nil {
		return nil, 0, err
	}
	for size := depthFactor * b.Depth; ; size *= depthFactor {
		if board := b.Rank(plan, tallies, size); !b.runsShort(board) {
			return board, tallies[0].Products(), nil
		}
	}
}

// Rank returns a board of up to size products, from the counts of each term of the shop's formula.
func (b Builder) Rank(plan Plan, tallies []*cells.Tally, size int) *Board {
	board := &Board{
		Publication: ledger.Publication{Edition: plan.Edition, Version: plan.Version, Depth: b.Depth, WindowDays: plan.WindowDays, Weights: b.State.Weights},
		Formula:     b.formula(plan.Edition),
	}
	b.State.Catalog(func(c *mirror.Catalog) {
		r := b.State.Ranker(c, board.Formula, tallies)
		r.Lists = mirror.Everything
		for _, entry := range r.Top(mirror.Group{}, size) {
			board.Lines = append(board.Lines, Line{entry, r.Counts(entry.Product)})
		}
	})
	board.Complete = len(board.Lines) < size
	return board
}

func (b Builder) runsShort(board *Board) (short bool) {
	b.State.Catalog(func(c *mirror.Catalog) { _, short = board.Listed(b.Depth, b.State.Visibility(c, "").Listable) })
	return short
}

// Publish takes a board the whole way: it packs, sums, stages and swaps it.
func (b Builder) Publish(ctx context.Context, runID string, e ranking.Edition) (work Work, swap Swapped, err error) {
	if err = b.Pack(ctx, e); err == nil {
		work, err = b.Stage(ctx, runID, Plan{Edition: e})
	}
	if err == nil {
		swap, err = Swap(ctx, b.Ledger.Pool(), runID, e)
	}
	if err != nil {
		return work, swap, fmt.Errorf("build the %s: %w", e, err)
	}
	return work, swap, nil
}
