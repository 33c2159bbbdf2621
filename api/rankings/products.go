package rankings

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/event"
)

const maxProducts = 100

var errNoSuchProduct = reply.NotFound("no product has that id")

// product gives the same 404 for a hidden product as for an unknown one. Neither reaches PostgreSQL twice.
func (a *API) product(ctx context.Context, req request) (*answer, error) {
	p, err := readParameters(req.query, []string{"period", "list", "date", "by", "segment", "variants"})
	if err != nil {
		return nil, err
	}
	results, trailing, err := a.rankedProducts(ctx, req, p, []string{req.id})
	if err != nil {
		return nil, err
	}
	if results[0] == nil {
		return nil, errNoSuchProduct
	}
	return jsonAnswer(results[0], trailing)
}

type productRanks struct {
	ProductID     string                `json:"productId"`
	Rank          *int                  `json:"rank"`
	Ranks         boards.Ranks          `json:"ranks"`
	CategoryRanks []boards.CategoryRank `json:"categoryRanks"`
}

func (a *API) ranks(ctx context.Context, req request) (*answer, error) {
	p, err := readParameters(req.query, []string{"productId", "period", "list", "date", "by", "segment", "variants"})
	if err != nil {
		return nil, err
	}
	ids := p.Values["productId"]
	if len(ids) < 1 || len(ids) > maxProducts {
		return nil, reply.BadRequest("productId must be given between 1 and %d times", maxProducts)
	}
	results, trailing, err := a.rankedProducts(ctx, req, p, ids)
	if err != nil {
		return nil, err
	}
	content := make([]productRanks, len(ids))
	for i, s := range results {
		content[i] = productRanks{ProductID: ids[i], CategoryRanks: []boards.CategoryRank{}}
		if s != nil {
			content[i] = productRanks{ids[i], s.Rank, s.Ranks, s.CategoryRanks}
		}
	}
	return jsonAnswer(map[string]any{"content": content}, trailing)
}

func (a *API) rankedProducts(ctx context.Context, req request, p parameters, ids []string) (_ []*boards.RankedProduct, trailing bool, err error) {
	for _, id := range ids {
		if err := checkID(id); err != nil {
			return nil, false, err
		}
	}
	q, err := a.query(req, p)
	if err != nil {
		return nil, false, err
	}
	return a.boards.RankedProducts(ctx, req.state, ids, q, req.audience())
}

// explanation answers with a product's place on one board or list, at any depth, and with the reasons for it.
func (a *API) explanation(ctx context.Context, req request) (*answer, error) {
	p, err := readParameters(req.query, slices.Concat(timeParameters, filterParameters, []string{"list", "weights"}))
	if err != nil {
		return nil, err
	}
	if err := checkID(req.id); err != nil {
		return nil, err
	}
	q, err := a.query(req, p)
	if err != nil {
		return nil, err
	}
	explanation, err := a.boards.ExplainProduct(ctx, req.state, req.id, q)
	if err != nil {
		return nil, err
	}
	if explanation == nil {
		return nil, errNoSuchProduct
	}
	return jsonAnswer(explanation, false)
}

func checkID(id string) error {
	if err := event.CheckID(event.ProductID, id); err != nil {
		return reply.BadRequest("%v", err)
	}
	return nil
}
