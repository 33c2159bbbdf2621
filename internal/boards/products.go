package boards

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Standing is a product with its ranks. A variant has those of its parent.
type Standing struct {
	*ledger.Product
	Rank          *int           `json:"rank"`
	Ranks         Ranks          `json:"ranks"`
	CategoryRanks []CategoryRank `json:"categoryRanks"`
}

// Ranks are a product's ranks on the current boards. The weekly and monthly ones reach only as deep as a board.
type Ranks struct {
	Hourly  *int `json:"hourly"`
	Daily   *int `json:"daily"`
	Weekly  *int `json:"weekly"`
	Monthly *int `json:"monthly"`
}

// CategoryRank is a product's rank on the board of one of its categories.
type CategoryRank struct {
	Category string `json:"category"`
	Rank     int    `json:"rank"`
}

// Standings returns the standing of each id, or nil for a product that is unknown, or hidden from this caller.
// Category ranks are those on q's period and measure, and all are in its segment. trailing is as in Board.
func (s *Service) Standings(ctx context.Context, state *mirror.State, ids []string, q Query, caller Caller) (standings []*Standing, trailing bool, err error) {
	var (
		places      []int
		own, ranked []cells.Product
	)
	state.Catalog(func(c *mirror.Catalog) {
		for i, id := range ids {
			if p := c.Find(id); p != 0 {
				places, own, ranked = append(places, i), append(own, p), append(ranked, c.RankedAs(p))
			}
		}
	})
	standings = make([]*Standing, len(ids))
	if len(own) == 0 {
		return standings, false, nil
	}
	products, err := s.details(ctx, state, q.Segment, slices.Concat(own, ranked))
	if err != nil {
		return nil, false, err
	}
	products, parents := products[:len(own)], products[len(own):]

	ranks := map[ranking.Period][]int{}
	for _, period := range [...]ranking.Period{ranking.Hourly, ranking.Daily, ranking.Weekly, ranking.Monthly} {
		var late bool
		current := Current(state, s.Mirror.Ledger.Calendar, period, s.Mirror.Ledger.Now())
		current.Segment = q.Segment
		if ranks[period], late, err = s.ranks(ctx, state, current, parents, caller); err != nil {
			return nil, false, err
		}
		trailing = trailing || late
	}
	for i, product := range products {
		if caller == Public && (product.Hidden || parents[i].Hidden) {
			continue
		}
		rank := func(period ranking.Period) *int { return nilIfZero(ranks[period][i]) }
		standing := &Standing{Product: product, Rank: rank(ranking.Daily), Ranks: Ranks{rank(ranking.Hourly), rank(ranking.Daily), rank(ranking.Weekly), rank(ranking.Monthly)}}
		if standing.CategoryRanks, err = s.categoryRanks(ctx, state, q, parents[i], caller); err != nil {
			return nil, false, err
		}
		standings[places[i]] = standing
	}
	return standings, trailing, nil
}

// ranks returns each product's rank on a current board, or 0. Hourly and daily ranks reach any depth.
func (s *Service) ranks(ctx context.Context, state *mirror.State, q Query, products []*ledger.Product, caller Caller) (ranks []int, trailing bool, err error) {
	ranks = make([]int, len(products))
	if !q.Period.Rule().Live {
		board, err := s.Board(ctx, state, q, caller)
		for i := 0; err == nil && i < len(products); i++ {
			ranks[i] = board.Rank(products[i].Number)
		}
		return ranks, false, err
	}

	var fromRedis []int
	if usable, trailing := s.readLive(ctx, state, q, func(ctx context.Context) (version ledger.Version, err error) {
		entries := make([]mirror.Entry, len(products))
		for i, p := range products {
			entries[i] = mirror.Entry{Product: p.Number, ID: p.ID}
		}
		fromRedis, version, err = s.live.Ranks(ctx, q.Timeframe, entries)
		return version, err
	}); usable {
		return fromRedis, trailing, nil
	}

	stamp := state.Stamp(q.formula(state))
	all, err := s.allRanks.Get(ctx, q, int64(stamp), func(ctx context.Context) (allRanks, error) {
		board, err := s.Everything(ctx, state, q, caller || Caller(!q.Segment.AddsUp()))
		if err != nil {
			return allRanks{}, err
		}
		all := allRanks{stamp, make([]uint64, len(board.Entries))}
		for i, e := range board.Entries {
			all.ranks[i] = uint64(e.Product)<<32 | uint64(i+1)
		}
		slices.Sort(all.ranks)
		return all, nil
	})
	for i, p := range products {
		if at, _ := slices.BinarySearch(all.ranks, uint64(p.Number)<<32); at < len(all.ranks) && all.ranks[at]>>32 == uint64(p.Number) {
			ranks[i] = int(uint32(all.ranks[at]))
		}
	}
	return ranks, all.stamp != stamp, err
}

// allRanks is every product's rank on a live period's board that Redis does not hold.
type allRanks struct {
	stamp ledger.Version
	ranks []uint64 // a product's number and then its rank, sorted
}

func (s *Service) categoryRanks(ctx context.Context, state *mirror.State, q Query, product *ledger.Product, caller Caller) ([]CategoryRank, error) {
	ranks := []CategoryRank{}
	for _, category := range slices.Compact(slices.Sorted(mirror.WithAncestors(slices.Values(product.Categories)))) {
		q.Group = mirror.Group{Category: category}
		board, err := s.Board(ctx, state, q, caller)
		if err != nil {
			return nil, err
		}
		if rank := board.Rank(product.Number); rank > 0 {
			ranks = append(ranks, CategoryRank{category, rank})
		}
	}
	return ranks, nil
}

func nilIfZero[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
