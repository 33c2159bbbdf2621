package rankings

import (
	"net/http"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

type block struct {
	ledger.Block
	// RankedAs is the top parent of a variant. Blocking the variant does not block it.
	RankedAs *ledger.Product `json:"rankedAs,omitempty"`
}

func (a *API) blocks(w http.ResponseWriter, r *http.Request) error {
	state := a.boards.Mirror.State()
	if state == nil {
		return reply.ErrStarting
	}
	stored, err := a.boards.Mirror.Ledger.Blocks(r.Context())
	if err != nil {
		return err
	}
	ids := make([]string, len(stored))
	for i, b := range stored {
		ids[i] = b.ProductID
	}
	parents, err := a.boards.TopParents(r.Context(), state, ids)
	if err != nil {
		return err
	}
	content := make([]block, len(stored))
	for i, b := range stored {
		content[i] = block{b, parents[b.ProductID]}
	}
	return reply.Success(w, http.StatusOK, map[string]any{"content": content})
}

func (a *API) setBlocked(blocked bool) route.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		id, m := r.PathValue("id"), a.boards.Mirror
		if err := checkID(id); err != nil {
			return err
		}
		if m.State() == nil {
			return reply.ErrStarting
		}
		if err := m.Ledger.SetBlocked(r.Context(), id, blocked, actorOf(r)); err != nil {
			return err
		}
		return reply.Success(w, http.StatusOK, map[string]any{"productId": id, "blocked": blocked})
	}
}
