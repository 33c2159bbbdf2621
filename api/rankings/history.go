package rankings

import (
	"context"
	"slices"

	"github.com/shelfrank/shelfrank/api/route"
)

// history answers with a product's ranks on a board and on those before it.
func (a *API) history(ctx context.Context, req request) (*answer, error) {
	p, err := readParameters(req.query, slices.Concat(timeParameters, filterParameters))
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
	q.Explained = req.caller.Can(route.Read)
	history, err := a.boards.History(ctx, req.state, req.id, q, req.audience())
	if err != nil {
		return nil, err
	}
	if history == nil {
		return nil, errNoSuchProduct
	}
	for i := 0; !q.Explained && !a.settings.PublicScores && i < len(history.Content); i++ {
		history.Content[i].Score = ""
	}
	return jsonAnswer(history, history.Trailing)
}
