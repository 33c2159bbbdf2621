package boards

import (
	"context"
	"iter"
	"slices"

	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Export is a board to its full depth.
type Export struct {
	Heading
	TotalElements int `json:"totalElements"`
	// Signals are as in a Page.
	Signals ranking.Signals `json:"-"`
	// Items yields the items a part at a time, so that only the entries are held whole. It ends at an error.
	Items iter.Seq2[[]Item, error] `json:"-"`
}

const exportPart = 5000

// Export returns q's board. Its items have a rank, an id and a score, and if q is Explained, all that those of a page have.
func (s *Service) Export(ctx context.Context, state *mirror.State, q Query) (*Export, error) {
	var previousRanks []int32 // by product
	if q.Explained {
		before, err := s.Everything(ctx, state, q.before(s.Mirror.Ledger.Calendar), Trusted)
		if err != nil {
			return nil, err
		}
		state.Catalog(func(c *mirror.Catalog) { previousRanks = make([]int32, c.Last()+1) })
		for i, e := range before.Entries {
			previousRanks[e.Product] = int32(i + 1)
		}
		state = state.Pinned() // so that the counts which are read later are those behind the scores
	}
	board, err := s.Everything(ctx, state, q, Trusted)
	if err != nil {
		return nil, err
	}

	describe := func(first int, entries []mirror.Entry) ([]Item, error) {
		items := make([]Item, len(entries))
		for i, e := range entries {
			items[i] = Item{Rank: first + i + 1, ProductID: e.ID, Score: board.score(e)}
		}
		if !q.Explained {
			return items, nil
		}
		products, err := s.load(ctx, productsOf(entries))
		if err != nil {
			return nil, err
		}
		products = inSegment(state, q.Segment, products)
		return items, q.read(ctx, state, board, func(r reader) {
			for i, p := range products {
				item := newItem(p, items[i].Rank, 0)
				if int(p.Number) < len(previousRanks) {
					item.PreviousRank = nilIfZero(int(previousRanks[p.Number]))
				}
				item.Score, item.Breakdown = items[i].Score, board.breakdown(state.Signals, r.explain(p.Number))
				items[i] = item
			}
		})
	}
	return &Export{s.Heading(q, board), len(board.Entries), state.Signals.NonCore(), func(yield func([]Item, error) bool) {
		first := 0
		for entries := range slices.Chunk(board.Entries, exportPart) {
			if items, err := describe(first, entries); !yield(items, err) || err != nil {
				return
			}
			first += len(entries)
		}
	}}, nil
}
