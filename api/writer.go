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

// A responseWriter sets the headers and deadlines that every answer needs, whatever its handler does.
type responseWriter struct {
	http.ResponseWriter
	status         int
	keyed          bool
	variesByOrigin bool
	wrote          bool
	ownDeadlines   bool
}

// Unwrap lets http.ResponseController reach the connection.
func (w *responseWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *responseWriter) WriteHeader(status int) {
	if w.status != 0 {
		return
	}
	w.status = status
	header := w.Header()
	if caching := header["Cache-Control"]; len(caching) == 0 || w.keyed && !strings.Contains(caching[0], "private") {
		header["Cache-Control"] = noStore
	}
	header["X-Content-Type-Options"] = noSniff
	if w.variesByOrigin && !slices.Contains(header["Vary"], "Origin") {
		header["Vary"] = append(slices.Clip(header["Vary"]), "Origin")
	}
	if status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	w.extendDeadline()
	w.ResponseWriter.WriteHeader(status)
}

func (w *responseWriter) Write(body []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	if w.wrote {
		w.extendDeadline()
	}
	w.wrote = true
	return w.ResponseWriter.Write(body)
}

// FlushError is what http.ResponseController calls.
func (w *responseWriter) FlushError() error {
	w.WriteHeader(http.StatusOK)
	w.wrote = true
	w.extendDeadline()
	return http.NewResponseController(w.ResponseWriter).Flush()
}

// SetWriteDeadline lets a handler take charge of its deadlines, through http.ResponseController.
func (w *responseWriter) SetWriteDeadline(deadline time.Time) error {
	w.ownDeadlines = true
	return http.NewResponseController(w.ResponseWriter).SetWriteDeadline(deadline)
}

func (w *responseWriter) extendDeadline() {
	if w.ownDeadlines {
		return
	}
	// This fails only on a closed connection, which the next write reports.
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(writeTimeout))
}

// fail answers with err in place of whatever the handler had prepared.
func (w *responseWriter) fail(r *http.Request, err error) {
	for _, name := range []string{"Content-Disposition", "Content-Encoding", "Content-Length", "Etag"} {
		delete(w.Header(), name)
	}
	reply.Fail(w, r, err)
}
