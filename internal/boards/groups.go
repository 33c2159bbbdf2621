package boards

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/internal/mirror"
)

// Groups returns, in order, the categories and the brands that have a product which the boards of q's segment may list.
func (s *Service) Groups(ctx context.Context, state *mirror.State, q Query, caller Caller) (categories, brands []string, err error) {
	leave, err := s.gate.enter(ctx, s.laneOf(state, q, caller))
	if err != nil {
		return nil, nil, err
	}
	defer leave()
	categories, brands = []string{}, []string{}
	state.Catalog(func(c *mirror.Catalog) {
		for group := range c.Groups(state.Visibility(c, q.Segment)) {
			if group.Category != "" {
				categories = append(categories, group.Category)
			} else {
				brands = append(brands, group.Brand)
			}
		}
	})
	slices.Sort(categories)
	slices.Sort(brands)
	return categories, brands, nil
}
