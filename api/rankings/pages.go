package rankings

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// page answers with one page of a board. The period is fixed unless it is empty.
func (a *API) page(period ranking.Period, ownParameters ...string) loader {
	known := slices.Concat(ownParameters, pageParameters)
	return func(ctx context.Context, req request) (*answer, error) {
		p, err := readParameters(req.query, known)
		if err != nil {
			return nil, err
		}
		if period != "" {
			p.Set("period", string(period))
		}
		q, err := a.query(req, p)
		if err != nil {
			return nil, err
		}
		if slices.Contains(known, "weights") && q.Weights == "" {
			return nil, reply.BadRequest("weights is missing; give the weights to try, as in weights=view=0.2,order=1")
		}
		return a.pageOf(ctx, req, p, q)
	}
}

// pageOf answers with the page that p names, and leaves out what the caller may not see.
func (a *API) pageOf(ctx context.Context, req request, p parameters, q boards.Query) (*answer, error) {
	q.Explained = req.caller.Can(route.Read)
	paging, err := p.paging()
	if err != nil {
		return nil, err
	}

	page, err := a.boards.Page(ctx, req.state, q, paging.page, paging.size, req.audience())
	if err != nil {
		return nil, err
	}
	page.StaleSeconds = int(req.stale / time.Second)
	scores := q.Explained || a.settings.PublicScores
	if !scores {
		page.HideActivity(req.now.Add(-req.stale).In(a.boards.Mirror.Ledger.Calendar.Zone))
	}
	if !q.Explained {
		page.HalfLifeDays = 0 // public scores do not make it public
	}
	if !paging.csv {
		return jsonAnswer(page, page.Trailing)
	}
	var file bytes.Buffer
	if err := page.WriteCSV(&file, scores, q.Explained); err != nil {
		return nil, err
	}
	return newAnswer(file.Bytes(), csvHeader(page.Heading), page.Trailing), nil
}

var listParameters = []string{"date", "category", "brand", "segment", "variants", "fill", "include", "page", "size", "format"}

// list answers with one page of a list.
func (a *API) list(ctx context.Context, req request) (*answer, error) {
	p, err := readParameters(req.query, listParameters)
	if err != nil {
		return nil, err
	}
	p.Set("list", req.id)
	q, err := a.query(req, p)
	if err != nil {
		return nil, err
	}
	page, err := a.pageOf(ctx, req, p, q)
	if err != nil {
		return nil, err
	}
	list, _ := req.state.Lists.Named(req.id)
	page.caching = sharedFor(list.CacheSeconds)
	return page, nil
}

// mayRead gives a caller without a read key the same 404 for a private list as for an unknown one.
func mayRead(req request, name string) error {
	list, found := req.state.Lists.Named(name)
	switch trusted := req.caller.Can(route.Read); {
	case found && (trusted || !list.Private):
		return nil
	case trusted:
		return listProblem(ledger.NoSuchList{Name: name})
	}
	return reply.NotFound("no public list is called %.80q; a private one needs a key with the scope read", name)
}
