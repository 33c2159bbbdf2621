package boards

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// details returns the catalog entries of products, in their order. Only those that changed are read again.
func (s *Service) details(ctx context.Context, state *mirror.State, numbers []cells.Product) ([]*ledger.Product, error) {
	products, versions := make([]*ledger.Product, len(numbers)), map[cells.Product]int64{}
	var missing []cells.Product
	state.Catalog(func(c *mirror.Catalog) {
		for i, p := range numbers {
			var found bool
			if products[i], found = s.products.Peek(p, int64(c.Version(p))); !found {
				missing, versions[p] = append(missing, p), int64(c.Version(p))
			}
		}
	})
	if len(missing) == 0 {
		return products, nil
	}
	loaded, err := s.Mirror.Ledger.ProductsByNumber(ctx, missing)
	if err != nil {
		return nil, err
	}
	byNumber := make(map[cells.Product]*ledger.Product, len(loaded))
	for _, p := range loaded {
		byNumber[p.Number] = &p
		s.products.Put(p.Number, versions[p.Number], &p)
	}
	for i, p := range numbers {
		if products[i] == nil {
			if products[i] = byNumber[p]; products[i] == nil {
				return nil, fmt.Errorf("product number %d: %w", p, ledger.ErrUnknownVersion)
			}
		}
	}
	return products, nil
}

func productWeight(p *ledger.Product) int {
	weight := 400
	for _, text := range [...]*string{p.Name, p.Brand, p.ImageURL} {
		if text != nil {
			weight += len(*text)
		}
	}
	for _, category := range p.Categories {
		weight += 16 + len(category)
	}
	return weight
}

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
// Category ranks are those on q's period and measure. trailing is as in Board.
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
	products, err := s.details(ctx, state, slices.Concat(own, ranked))
	if err != nil {
		return nil, false, err
	}
	products, parents := products[:len(own)], products[len(own):]

	ranks := map[ranking.Period][]int{}
	for _, period := range [...]ranking.Period{ranking.Hourly, ranking.Daily, ranking.Weekly, ranking.Monthly} {
		var late bool
		if ranks[period], late, err = s.ranks(ctx, state, Current(state, s.Mirror.Ledger.Calendar, period, time.Now()), parents); err != nil {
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
func (s *Service) ranks(ctx context.Context, state *mirror.State, q Query, products []*ledger.Product) (ranks []int, trailing bool, err error) {
	ranks = make([]int, len(products))
	if _, published := q.edition(); published {
		board, err := s.Board(ctx, state, q, Trusted)
		for i := 0; err == nil && i < len(products); i++ {
			ranks[i] = board.Rank(products[i].Number)
		}
		return ranks, false, err
	}

	var fromRedis []int
	if usable, trailing := s.readLive(ctx, state, q, func(ctx context.Context, bucket ledger.Bucket) (version ledger.Version, err error) {
		entries := make([]mirror.Entry, len(products))
		for i, p := range products {
			entries[i] = mirror.Entry{Product: p.Number, ID: p.ID}
		}
		fromRedis, version, err = s.live.Ranks(ctx, bucket, entries)
		return version, err
	}); usable {
		return fromRedis, trailing, nil
	}

	stamp := state.Stamp(q.windows())
	whole, err := s.orders.Get(ctx, q, int64(stamp), func(ctx context.Context) (order, error) {
		board, err := s.Everything(ctx, state, q)
		if err != nil {
			return order{}, err
		}
		whole := order{stamp: stamp}
		state.Catalog(func(c *mirror.Catalog) { whole.ranks = make([]int32, c.Size()+1) })
		for i, e := range board.Entries {
			whole.ranks[e.Product] = int32(i + 1)
		}
		return whole, nil
	})
	for i, p := range products {
		if int(p.Number) < len(whole.ranks) {
			ranks[i] = int(whole.ranks[p.Number])
		}
	}
	return ranks, whole.stamp != stamp, err
}

// order is every product's rank on one board, by number. It stands in for Redis.
type order struct {
	stamp ledger.Version
	ranks []int32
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

func nilIfZero(rank int) *int {
	if rank == 0 {
		return nil
	}
	return &rank
}
