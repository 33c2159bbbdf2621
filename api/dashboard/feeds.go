package dashboard

import (
	"net/http"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/health"
)

// feed leaves out the name of the secret and a webhook's path, which may hold a token.
type feed struct {
	Name         string           `json:"name"`
	List         string           `json:"list"`
	Segment      []string         `json:"segment,omitempty"`
	To           feeds.Kind       `json:"to"`
	Destination  string           `json:"destination"`
	EverySeconds int              `json:"everySeconds"`
	State        health.FeedState `json:"state"`
	SyncedAt     time.Time        `json:"syncedAt,omitzero"`
	Error        string           `json:"error,omitempty"`
}

func (a *API) feeds(w http.ResponseWriter, r *http.Request) error {
	stored, err := feeds.Store{Pool: a.mirror.Ledger.Pool()}.List(r.Context())
	if err != nil {
		return err
	}
	content := make([]feed, len(stored))
	for i, f := range stored {
		content[i] = feed{
			Name: f.Name, List: f.List, Segment: f.Segments, To: f.To, Destination: f.Destination(),
			EverySeconds: f.EverySeconds, State: health.StateOfFeed(f), SyncedAt: f.SyncedAt, Error: f.Error,
		}
	}
	return reply.Success(w, http.StatusOK, map[string]any{"content": content})
}
