package rankings

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/cache"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// groups answers with the categories and brands that have a product which boards may list, and with the segments.
func (a *API) groups() answerer {
	type audience struct {
		segment ranking.Filter
		trusted boards.Caller
	}
	// Counts move the ledger all the time, and the catalog far less often.
	latest := cache.New(cache.Config[audience, *answer]{MaxWeight: 8 << 20, Weigh: func(_ audience, a *answer) int { return min(1024+len(a.plain.body), 2<<20) }})
	return func(ctx context.Context, ask asked) (*answer, error) {
		p, err := readParameters(ask.query, []string{"segment"})
		if err != nil {
			return nil, err
		}
		q, err := a.query(ask, p)
		if err != nil {
			return nil, err
		}
		return latest.Get(ctx, audience{q.Segment, ask.trust()}, int64(max(ask.state.CatalogVersion, ask.state.DefinitionsVersion)), func(ctx context.Context) (*answer, error) {
			categories, brands, err := a.boards.Groups(ctx, ask.state, q, ask.trust())
			if err != nil {
				return nil, err
			}
			segments := map[string][]string{}
			for _, label := range ask.state.Segments.Labels() {
				if ask.trust() == boards.Trusted || slices.Contains(a.settings.PublicSegments, label.Name) {
					segments[label.Name] = append(segments[label.Name], label.Value)
				}
			}
			return jsonAnswer(map[string]any{"categories": categories, "brands": brands, "segments": segments}, false)
		})
	}
}

func (a *API) history(ctx context.Context, ask asked) (*answer, error) {
	p, err := readParameters(ask.query, []string{"period", "date", "hour", "from", "to", "by", "category", "brand", "segment", "variants", "include"})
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
