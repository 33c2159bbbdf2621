package boards

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// History is a product's place on one board and on the same board in the periods before. A variant has its parent's.
type History struct {
	ProductID string `json:"productId"`
	// Depth is how far down a board reaches; below it a product has no rank.
	Depth   int     `json:"depth"`
	Content []Place `json:"content"` // oldest first
	// Breakdown explains the newest place, if the query was Explained and the product is on that board.
	Breakdown *Breakdown `json:"breakdown,omitempty"`

	Trailing bool `json:"-"` // as in Board
}

// Place is where a product stands on one board.
type Place struct {
	From  ranking.Day `json:"from,omitzero"`
	To    ranking.Day `json:"to,omitzero"`
	Hour  time.Time   `json:"hour,omitzero"`
	Rank  *int        `json:"rank"`
	Score json.Number `json:"score,omitempty"`
}

// History returns the places of a product up to q's board, or nil if it is unknown, or hidden from this caller.
// It reads whole boards, so that all products share the work, and each goes through the gate as a page would.
func (s *Service) History(ctx context.Context, state *mirror.State, id string, q Query, caller Caller) (*History, error) {
	var own, ranked cells.Product
	state.Catalog(func(c *mirror.Catalog) {
		if own = c.Find(id); own != 0 {
			ranked = c.RankedAs(own)
		}
	})
	if own == 0 {
		return nil, nil
	}
	family, err := s.details(ctx, state, q.Segment, []cells.Product{own, ranked})
	if err != nil || caller == Public && (family[0].Hidden || family[1].Hidden) {
		return nil, err
	}

	ranked = q.rankHolders(family[:1], family[1:])[0].Number
	history := &History{ProductID: id, Depth: s.Depth}
	for _, q := range q.lookBack(s.Mirror.Ledger.Calendar, s.Mirror.Ledger.Now()) {
		board, err := s.Board(ctx, state, q, caller)
		if err != nil {
			return nil, err
		}
		heading, rank := s.Heading(q, board), board.Rank(ranked)
		place := Place{From: heading.From, To: heading.To, Hour: heading.Hour, Rank: nilIfZero(rank)}
		if rank > 0 {
			place.Score = show(board.Entries[rank-1].Value)
		}
		if rank > 0 && q.Explained {
			history.Breakdown = board.breakdown(state.Signals, board.Explanations[rank-1])
		}
		history.Content = append(history.Content, place)
		history.Trailing = history.Trailing || board.Trailing
	}
	return history, nil
}

// lookBack returns q after the boards before it. Together they count no more days
// than the longest span may, and no hour that is no longer kept.
func (q Query) lookBack(calendar ranking.Calendar, now time.Time) []Query {
	queries := []Query{q}
	for earlier := q.before(calendar); len(queries) < q.Period.Rule().History; earlier = earlier.before(calendar) {
		if earlier.NeedsDroppedHours(calendar, now) || (ranking.Span{First: earlier.Span.First, Last: q.Span.Last}).Days() > ranking.MaxSpanDays {
			break
		}
		queries = append(queries, earlier)
	}
	slices.Reverse(queries)
	return queries
}
