package api

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/api/reply"
)

// writeTimeout is how long a client may leave one write unread.
const writeTimeout = 30 * time.Second

// Header values that all answers share. Appending to one copies it.
var (
	noStore = []string{"no-store"}
	noSniff = []string{"nosniff"}
)

// An answer keeps what must hold for every response, whatever its handler does.
type answer struct {
	http.ResponseWriter
	status         int
	keyed          bool
	variesByOrigin bool
	wrote          bool
	ownDeadlines   bool
}

// Unwrap lets http.ResponseController reach the connection.
func (a *answer) Unwrap() http.ResponseWriter { return a.ResponseWriter }

func (a *answer) WriteHeader(status int) {
	if a.status != 0 {
		return
	}
	a.status = status
	header := a.Header()
	if caching := header["Cache-Control"]; len(caching) == 0 || a.keyed && !strings.Contains(caching[0], "private") {
		header["Cache-Control"] = noStore
	}
	header["X-Content-Type-Options"] = noSniff
	if a.variesByOrigin && !slices.Contains(header["Vary"], "Origin") {
		header["Vary"] = append(slices.Clip(header["Vary"]), "Origin")
	}
	if status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	a.extendDeadline()
	a.ResponseWriter.WriteHeader(status)
}

func (a *answer) Write(body []byte) (int, error) {
	a.WriteHeader(http.StatusOK)
	if a.wrote {
		a.extendDeadline()
	}
	a.wrote = true
	return a.ResponseWriter.Write(body)
}

// FlushError is what http.ResponseController calls.
func (a *answer) FlushError() error {
	a.WriteHeader(http.StatusOK)
	a.wrote = true
	a.extendDeadline()
	return http.NewResponseController(a.ResponseWriter).Flush()
}

// SetWriteDeadline lets a handler take charge of its deadlines, through http.ResponseController.
func (a *answer) SetWriteDeadline(deadline time.Time) error {
	a.ownDeadlines = true
	return http.NewResponseController(a.ResponseWriter).SetWriteDeadline(deadline)
}

func (a *answer) extendDeadline() {
	if a.ownDeadlines {
		return
	}
	// This fails only on a closed connection, which the next write reports.
	_ = http.NewResponseController(a.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
}

// fail answers with err in place of whatever the handler had prepared.
func (a *answer) fail(r *http.Request, err error) {
	for _, name := range []string{"Content-Disposition", "Content-Encoding", "Content-Length", "Etag"} {
		delete(a.Header(), name)
	}
	reply.Fail(a, r, err)
}
