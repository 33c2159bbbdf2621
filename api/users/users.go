// Package users erases all that names a user.
package users

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

// API knows every place that stores a user's id.
type API struct {
	Ledger *ledger.Ledger
	Rooms  *waitroom.Rooms
}

// Erased says what an erasure removed, or in a dry run would remove.
type Erased struct {
	Likes       int64 `json:"likes"`
	DeadLetters int64 `json:"deadLetters"`
	Tickets     int   `json:"tickets"`
	DryRun      bool  `json:"dryRun"`
}

// Erase removes a user's likes, dead letters and tickets. After a failure it is safe to call again.
func (a API) Erase(ctx context.Context, userID string, mode ledger.Mode) (Erased, error) {
	removed, err := a.Ledger.Erase(ctx, userID, mode)
	if err != nil {
		return Erased{}, err
	}
	erased := Erased{Likes: removed.Likes, DeadLetters: removed.DeadLetters, DryRun: mode == ledger.Preview}
	if erased.Tickets, err = a.Rooms.EraseUser(ctx, userID, erased.DryRun); err != nil {
		return erased, fmt.Errorf("erase tickets: %w", err)
	}
	return erased, nil
}

// Routes lists the endpoints.
func (a API) Routes() []route.Route {
	return []route.Route{{Method: http.MethodDelete, Pattern: "/api/v1/users/{id}", Scope: route.Admin, Handle: a.erase}}
}

func (a API) erase(w http.ResponseWriter, r *http.Request) error {
	userID := r.PathValue("id")
	if err := event.CheckID(event.UserID, userID); err != nil {
		return reply.BadRequest("%v", err)
	}
	// A misspelled dryRun must not erase.
	query, err := url.ParseQuery(r.URL.RawQuery)
	mode := ledger.Apply
	switch spelled := query.Encode(); {
	case err == nil && spelled == "dryRun=true":
		mode = ledger.Preview
	case err != nil || spelled != "" && spelled != "dryRun=false":
		return reply.BadRequest("the only parameter is dryRun, which must be true or false")
	}
	erased, err := a.Erase(r.Context(), userID, mode)
	if err != nil {
		return err
	}
	return reply.Success(w, http.StatusOK, erased)
}
