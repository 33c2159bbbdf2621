package boards

import (
	"context"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// RankedProduct is a product with its ranks. A variant has those of its parent.
type RankedProduct struct {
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

// RankedProducts returns the product with each id, or nil for a product that is unknown, or hidden from this caller.
// Category ranks are those on q's period and measure, or on its list, and all are in its segment. trailing is as in Board.
func (s *Service) RankedProducts(ctx context.Context, state *mirror.State, ids []string, q Query, caller Caller) (results []*RankedProduct, trailing bool, err error) {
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
	results = make([]*RankedProduct, len(ids))
	if len(own) == 0 {
		return results, false, nil
	}
	products, err := s.details(ctx, state, q.Segment, slices.Concat(own, ranked))
	if err != nil {
		return nil, false, err
	}
	products, parents := products[:len(own)], products[len(own):]
	holders := q.rankHolders(products, parents)

	ranks := map[ranking.Period][]int{}
	for _, period := range [...]ranking.Period{ranking.Hourly, ranking.Daily, ranking.Weekly, ranking.Monthly} {
		var late bool
		current := Current(state, s.Mirror.Ledger.Calendar, period, s.Mirror.Ledger.Now())
		current.Segment, current.Apart = q.Segment, q.Apart
		if ranks[period], late, err = s.ranks(ctx, state, current, holders, caller); err != nil {
			return nil, false, err
		}
		trailing = trailing || late
	}
	overall := ranks[ranking.Daily]
	if q.List.Fill = false; q.isList() { // a product that fills a list earns no badge
		if overall, _, err = s.ranks(ctx, state, q, holders, caller); err != nil {
			return nil, false, err
		}
	}
	inCategories, err := s.categoryRanks(ctx, state, q, holders, caller)
	if err != nil {
		return nil, false, err
	}
	for i, product := range products {
		if caller == Public && (product.Hidden || parents[i].Hidden) {
			continue
		}
		rank := func(period ranking.Period) *int { return nilIfZero(ranks[period][i]) }
		results[places[i]] = &RankedProduct{product, nilIfZero(overall[i]), Ranks{rank(ranking.Hourly), rank(ranking.Daily), rank(ranking.Weekly), rank(ranking.Monthly)}, inCategories[i]}
	}
	return results, trailing, nil
}

// rankHolders returns what stands on q's boards for each product: its parent, or if variants are ranked apart, itself.
func (q Query) rankHolders(products, parents []*ledger.Product) []*ledger.Product {
	if !q.Apart {
		return parents
	}
	holders := make([]*ledger.Product, len(products))
	for i, p := range products {
		if holders[i] = new(*p); len(p.Categories) == 0 {
			holders[i].Categories = parents[i].Categories
		}
	}
	return holders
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

	numbers := make([]cells.Product, len(products))
	for i, p := range products {
		numbers[i] = p.Number
	}
	ranks, err = s.ranksInOrder(ctx, state, q, numbers, caller)
	return ranks, false, err
}

// ranksInOrder returns ranks at any depth on a board that Redis does not hold.
func (s *Service) ranksInOrder(ctx context.Context, state *mirror.State, q Query, products []cells.Product, caller Caller) (ranks []int, err error) {
	board := &Board{Formula: q.formula(state)}
	mend := func() (done bool) {
		if order, _, found := s.orders.Last(q); found && q.isHeld(state, board) {
			err = q.read(ctx, state, board, func(r reader) { ranks, done = r.Ranks(order, products) })
		}
		return done || err != nil
	}
	if mend() {
		return ranks, err
	}
	leave, err := s.gate.enter(ctx, s.laneOf(state, q, caller))
	if err != nil {
		return nil, err
	}
	defer leave()
	if mend() { // whoever was ahead at the gate may have made it
		return ranks, err
	}
	err = q.read(ctx, state, board, func(r reader) {
		order := r.Order()
		s.orders.Put(q, 0, order)
		ranks, _ = r.Ranks(order, products)
	})
	return ranks, err
}

// A caller without a key gets the ranks of this many categories in all, and of at least leastCategories for each product.
const (
	publicCategories = 1024
	leastCategories  = 16
)

// categoryRanks ranks products in each of their categories. Where those are too many for the caller, the broadest are taken.
func (s *Service) categoryRanks(ctx context.Context, state *mirror.State, q Query, products []*ledger.Product, caller Caller) ([][]CategoryRank, error) {
	ranks, boards := make([][]CategoryRank, len(products)), map[string]*Board{}
	for i, product := range products {
		categories := slices.Compact(slices.Sorted(mirror.WithAncestors(slices.Values(product.Categories))))
		if most := max(leastCategories, publicCategories/len(products)); caller == Public && len(categories) > most {
			slices.SortStableFunc(categories, func(a, b string) int {
				return strings.Count(a, event.CategorySeparator) - strings.Count(b, event.CategorySeparator)
			})
			categories = categories[:most]
			slices.Sort(categories)
		}
		ranks[i] = []CategoryRank{}
		for _, category := range categories {
			if boards[category] == nil {
				q.Group = mirror.Group{Category: category}
				board, err := s.Board(ctx, state, q, caller)
				if err != nil {
					return nil, err
				}
				boards[category] = board
			}
			if rank := boards[category].Rank(product.Number); rank > 0 {
				ranks[i] = append(ranks[i], CategoryRank{category, rank})
			}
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
