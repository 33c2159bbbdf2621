package rankings

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// groups answers with the categories and brands that have a product which boards may list, and with the segments and lists that the caller may see.
func (a *API) groups() loader {
	type groupsKey struct {
		segment ranking.Filter
		caller  boards.Caller
	}
	// Counts move the ledger all the time, and the catalog far less often.
	latest := cache.New(cache.Config[groupsKey, *answer]{MaxWeight: 8 << 20, Weigh: func(_ groupsKey, a *answer) int { return min(1024+len(a.plain.body), 2<<20) }})
	return func(ctx context.Context, req request) (*answer, error) {
		p, err := readParameters(req.query, []string{"segment"})
		if err != nil {
			return nil, err
		}
		q, err := a.query(req, p)
		if err != nil {
			return nil, err
		}
		return latest.Get(ctx, groupsKey{q.Segment, req.audience()}, int64(max(req.state.CatalogVersion, req.state.DefinitionsVersion)), func(ctx context.Context) (*answer, error) {
			categories, brands, err := a.boards.Groups(ctx, req.state, q, req.audience())
			if err != nil {
				return nil, err
			}
			segments := map[string][]string{}
			for _, label := range req.state.Segments.Labels() {
				if req.audience() == boards.Trusted || slices.Contains(a.settings.PublicSegments, label.Name) {
					segments[label.Name] = append(segments[label.Name], label.Value)
				}
			}
			lists := []string{}
			for _, list := range req.state.Lists {
				if mayRead(req, list.Name) == nil {
					lists = append(lists, list.Name)
				}
			}
			return jsonAnswer(map[string]any{"categories": categories, "brands": brands, "segments": segments, "lists": lists}, false)
		})
	}
}
