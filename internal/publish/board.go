// Package publish builds the weekly and monthly boards, stages them, and swaps them in.
//
// There is one way for every board. A nightly run first has workers sum the shards (Builder.StageShard);
// a refresh does not. Both then rank and stage it (Builder.Stage), and swap it in (Swap).
package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Board is a built week or month, with nothing left out: stock and visibility apply when it is read.
type Board struct {
	ledger.Publication
	Formula ranking.Formula
	Lines   []Line // in rank order
}

// Line is one product of a Board.
type Line struct {
	mirror.Entry
	Counts []ranking.Counts // for each term
}

// Listed returns the first lines whose products are listable, up to a depth. It reports whether
// the board runs short: so much is left out that products beyond its end would have a place.
func (b *Board) Listed(depth int, listable func(cells.Product) bool) (lines []Line, runsShort bool) {
	for _, line := range b.Lines {
		if len(lines) < depth && listable(line.Product) {
			lines = append(lines, line)
		}
	}
	return lines, len(lines) < depth && !b.Complete
}

// Read returns a published board, or nil if it was never built. A product that state's catalog lacks has no id.
func Read(ctx context.Context, db ledger.Querier, state *mirror.State, edition ranking.Edition) (*Board, error) {
	var (
		board  Board
		stored storedCounts
	)
	err := db.QueryRow(ctx, `select `+ledger.PublicationColumns+`, cells, signal_cells from boards where period = $1 and last_day = $2`,
		edition.Period, edition.Last.Time()).Scan(append(board.Fields(), &stored.core, &stored.further)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read the %s: %w", edition, err)
	}
	board.Weights = state.Signals.Weights(board.Weights)
	board.Formula = ranking.NewFormula(edition.Timeframe(), ranking.ByScore, "", state.Signals, board.Weights)

	counts := map[cells.Product][]ranking.Counts{}
	for i, term := range board.Formula.Terms {
		if err := cells.Unpack(stored.of(term), func(p cells.Product, c ranking.Counts) {
			if counts[p] == nil {
				counts[p] = make([]ranking.Counts, len(board.Formula.Terms))
			}
			counts[p][i] = c
		}); err != nil {
			return nil, fmt.Errorf("read the %s: %w", edition, err)
		}
	}
	state.Catalog(func(c *mirror.Catalog) {
		for p, own := range counts {
			board.Lines = append(board.Lines, Line{mirror.Entry{Product: p, ID: c.ID(p), Value: board.Formula.Value(own)}, own})
		}
	})
	slices.SortFunc(board.Lines, func(a, b Line) int { return a.Compare(b.Entry) })
	return &board, nil
}
