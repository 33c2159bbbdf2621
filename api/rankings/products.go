package rankings

import (
	"context"
	"net/http"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/event"
)

const maxProducts = 100

// product gives the same 404 for a hidden product as for an unknown one. Neither reaches PostgreSQL twice.
func (a *API) product(ctx context.Context, ask asked) (*answer, error) {
	p, err := readParameters(ask.query, []string{"period", "list", "date", "by", "segment", "variants"})
	if err != nil {
		return nil, err
	}
	standings, trailing, err := a.standings(ctx, ask, p, []string{ask.id})
	if err != nil {
		return nil, err
	}
	if standings[0] == nil {
		return nil, reply.NotFound("no product has that id")
	}
	return jsonAnswer(standings[0], trailing)
}

type productRanks struct {
	ProductID     string                `json:"productId"`
	Rank          *int                  `json:"rank"`
	Ranks         boards.Ranks          `json:"ranks"`
	CategoryRanks []boards.CategoryRank `json:"categoryRanks"`
}

func (a *API) ranks(ctx context.Context, ask asked) (*answer, error) {
	p, err := readParameters(ask.query, []string{"productId", "period", "list", "date", "by", "segment", "variants"})
	if err != nil {
		return nil, err
	}
	ids := p.Values["productId"]
	if len(ids) < 1 || len(ids) > maxProducts {
		return nil, reply.BadRequest("productId must be given between 1 and %d times", maxProducts)
	}
	standings, trailing, err := a.standings(ctx, ask, p, ids)
	if err != nil {
		return nil, err
	}
	content := make([]productRanks, len(ids))
	for i, s := range standings {
		content[i] = productRanks{ProductID: ids[i], CategoryRanks: []boards.CategoryRank{}}
		if s != nil {
			content[i] = productRanks{ids[i], s.Rank, s.Ranks, s.CategoryRanks}
		}
	}
	return jsonAnswer(map[string]any{"content": content}, trailing)
}

func (a *API) standings(ctx context.Context, ask asked, p parameters, ids []string) (_ []*boards.Standing, trailing bool, err error) {
	for _, id := range ids {
		if err := checkID(id); err != nil {
			return nil, false, err
		}
	}
	q, err := a.query(ask, p)
	if err != nil {
		return nil, false, err
	}
	return a.boards.Standings(ctx, ask.state, ids, q, ask.trust())
}

func checkID(id string) error {
	if err := event.CheckID(event.ProductID, id); err != nil {
		return reply.BadRequest("%v", err)
	}
	return nil
}

func (a *API) blocks(w http.ResponseWriter, r *http.Request) error {
	blocks, err := a.boards.Mirror.Ledger.Blocks(r.Context())
	if err != nil {
		return err
	}
	return reply.Success(w, http.StatusOK, map[string]any{"content": blocks})
}

// actorOf names the caller for the record of changes.
func actorOf(r *http.Request) string { return "key " + route.CallerOf(r).Key }

func (a *API) setBlocked(blocked bool) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		id, m := r.PathValue("id"), a.boards.Mirror
		if err := checkID(id); err != nil {
			return err
		}
		if m.State() == nil {
			return errStarting
		}
		if err := m.Ledger.SetBlocked(r.Context(), id, blocked, actorOf(r)); err != nil {
			return err
		}
		return reply.Success(w, http.StatusOK, map[string]any{"productId": id, "blocked": blocked})
	}
}
