package rankings

import (
	"context"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// A search reads the whole catalog in PostgreSQL. These bounds leave connections and time for the boards.
const (
	maxSearches    = 2
	searchTimeout  = 10 * time.Second
	maxSearchBytes = 200
)

// search answers with the products whose id or name has the words in q.
func (a *API) search(w http.ResponseWriter, r *http.Request) error {
	p, err := readParameters(r.URL.RawQuery, []string{"q", "segment", "size"})
	if err != nil {
		return err
	}
	text := strings.TrimSpace(p.Get("q"))
	if text == "" || len(text) > maxSearchBytes || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return reply.BadRequest("q must be a text of 1 to %d bytes", maxSearchBytes)
	}
	size, err := p.number("size", defaultSize, 1, maxSize)
	if err != nil {
		return err
	}
	segment, err := ranking.ParseFilter(p.Values["segment"]...)
	if err != nil {
		return reply.BadRequest("segment %v", err)
	}
	state := a.boards.Mirror.State()
	if state == nil {
		return reply.ErrStarting
	}

	ctx, cancel := context.WithTimeout(r.Context(), searchTimeout)
	defer cancel()
	if a.searches.Acquire(ctx, 1) != nil {
		return reply.Unavailable("too many searches are running; try again shortly")
	}
	defer a.searches.Release(1)
	found, err := a.boards.Search(ctx, state, text, segment, size)
	if err != nil {
		return err
	}
	return reply.Success(w, http.StatusOK, map[string]any{"content": found})
}
