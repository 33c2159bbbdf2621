package dashboard

import (
	"net/http"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
)

// key says whose key was sent. Both fields are null without one.
func key(w http.ResponseWriter, r *http.Request) error {
	var holder struct {
		Name  *string      `json:"name"`
		Scope *route.Scope `json:"scope"`
	}
	if caller := route.CallerOf(r); caller.Scope != "" {
		holder.Name, holder.Scope = &caller.Key, &caller.Scope
	}
	return reply.Success(w, http.StatusOK, holder)
}
