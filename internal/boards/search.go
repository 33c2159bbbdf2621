package boards

import (
	"context"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Search returns the products whose id or name best matches text, as a segment shows them. Hidden ones are among them.
func (s *Service) Search(ctx context.Context, state *mirror.State, text string, segment ranking.Filter, limit int) ([]*ledger.Product, error) {
	found, err := s.Mirror.Ledger.SearchProducts(ctx, text, limit)
	if err != nil {
		return nil, err
	}
	return s.details(ctx, state, segment, found)
}

// TopParents returns the top parent of each of the ids that is a variant.
func (s *Service) TopParents(ctx context.Context, state *mirror.State, ids []string) (map[string]*ledger.Product, error) {
	var (
		variants []string
		numbers  []cells.Product
	)
	state.Catalog(func(c *mirror.Catalog) {
		for _, id := range ids {
			if p := c.Find(id); c.RankedAs(p) != p {
				variants, numbers = append(variants, id), append(numbers, c.RankedAs(p))
			}
		}
	})
	products, err := s.stored(ctx, state, numbers)
	parents := map[string]*ledger.Product{}
	for i, parent := range products {
		parents[variants[i]] = parent
	}
	return parents, err
}
