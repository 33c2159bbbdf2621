package rankings

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/mirror"
)

// groups answers with the categories and brands that have a product which boards may list.
func groups() answerer {
	// Counts move the ledger all the time, and the catalog far less often.
	latest := cache.New(cache.Config[struct{}, *answer]{MaxWeight: 4})
	return func(ctx context.Context, ask asked) (*answer, error) {
		if _, err := readParameters(ask.query, nil); err != nil {
			return nil, err
		}
		return latest.Get(ctx, struct{}{}, int64(ask.state.CatalogVersion), func(context.Context) (*answer, error) {
			categories, brands := []string{}, []string{}
			ask.state.Catalog(func(c *mirror.Catalog) {
				for group := range c.Groups() {
					if group.Category != "" {
						categories = append(categories, group.Category)
					} else {
						brands = append(brands, group.Brand)
					}
				}
			})
			slices.Sort(categories)
			slices.Sort(brands)
			return jsonAnswer(map[string][]string{"categories": categories, "brands": brands}, false)
		})
	}
}

func (a *API) history(ctx context.Context, ask asked) (*answer, error) {
	p, err := readParameters(ask.query, []string{"period", "date", "hour", "from", "to", "by", "category", "brand"})
	if err != nil {
		return nil, err
	}
	if err := checkID(ask.id); err != nil {
		return nil, err
	}
	q, err := a.query(ask, p)
	if err != nil {
		return nil, err
	}
	q.Explained = ask.caller.Can(route.Read)
	history, err := a.boards.History(ctx, ask.state, ask.id, q, ask.trust())
	if err != nil {
		return nil, err
	}
	if history == nil {
		return nil, reply.NotFound("no product has that id")
	}
	for i := 0; !q.Explained && !a.settings.PublicScores && i < len(history.Content); i++ {
		history.Content[i].Score = ""
	}
	return jsonAnswer(history, history.Trailing)
}
