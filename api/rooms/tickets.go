package rooms

import (
	"net/http"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/ratelimit"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

// Whoever knows an Idempotency-Key can get its ticket, so a short one is refused.
const minKeyBytes, maxKeyBytes = 16, 255

func (a *API) join(w http.ResponseWriter, r *http.Request) error {
	if address, limited := limitedAddress(r); limited {
		decision := a.joins.Allow(ratelimit.Bucket{Route: "join", Caller: address}, a.settings.JoinLimit)
		decision.SetHeaders(w.Header())
		if !decision.Allowed {
			return tooMany("too many joins from this address", decision.Reset)
		}
	}
	return answer(a.takeTicket)(w, r)
}

func (a *API) takeTicket(r *http.Request) (waitroom.Ticket, error) {
	var body struct {
		UserID *userID `json:"userId"`
	}
	if err := readBody(r, &body); err != nil {
		return waitroom.Ticket{}, err
	}
	var user string
	if body.UserID != nil {
		if err := route.CallerOf(r).Require(route.Ingest, "joining with a userId"); err != nil {
			return waitroom.Ticket{}, err
		}
		user = string(*body.UserID)
	}
	keys := r.Header["Idempotency-Key"]
	if len(keys) == 0 {
		return a.rooms.Join(r.Context(), r.PathValue("room"), user)
	}
	if len(keys) > 1 || len(keys[0]) < minKeyBytes || len(keys[0]) > maxKeyBytes {
		return waitroom.Ticket{}, reply.BadRequest("Idempotency-Key must be given once, as a random text of %d to %d bytes such as a UUID", minKeyBytes, maxKeyBytes)
	}
	return a.rooms.JoinOnce(r.Context(), r.PathValue("room"), user, keys[0])
}

// roomStatus is what a buyer without a ticket may know of a room.
type roomStatus struct {
	Closed      bool   `json:"closed"`
	RequireUser bool   `json:"requireUser"`
	ShopURL     string `json:"shopUrl,omitempty"`
}

func (a *API) status(r *http.Request) (roomStatus, error) {
	room, err := a.rooms.Get(r.Context(), r.PathValue("room"))
	return roomStatus{room.Closed, room.RequireUser, room.ShopLink()}, err
}

// limitedAddress is the address whose limits a request counts against. A caller with a key has none.
func limitedAddress(r *http.Request) (address string, limited bool) {
	caller := route.CallerOf(r)
	return caller.Address.String(), caller.Scope == ""
}

func (a *API) poll(r *http.Request) (waitroom.Ticket, error) {
	return a.rooms.Poll(r.Context(), r.PathValue("room"), r.PathValue("ticket"))
}

func (a *API) leave(r *http.Request) (waitroom.Ticket, error) {
	return a.rooms.Leave(r.Context(), r.PathValue("room"), r.PathValue("ticket"))
}

func (a *API) verify(r *http.Request) (waitroom.Verdict, error) {
	var body struct {
		Pass    *string `json:"pass"`
		Consume bool    `json:"consume"`
	}
	if err := readBody(r, &body); err != nil {
		return waitroom.Verdict{}, err
	}
	if body.Pass == nil {
		return waitroom.Verdict{}, reply.BadRequest("pass is required")
	}
	return a.rooms.Verify(r.Context(), r.PathValue("room"), *body.Pass, body.Consume)
}
