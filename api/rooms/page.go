package rooms

import (
	"crypto/sha256"
	_ "embed" // for the page
	"encoding/base64"
	"errors"
	"html/template"
	"net/http"

	"github.com/shelfrank/shelfrank/internal/waitroom"
)

// The page is one response, since a crowd asks for it all at once.
var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/api.js
	apiScript string
	//go:embed page/store.js
	storeScript string
	//go:embed page/connection.js
	connectionScript string
	//go:embed page/view.js
	viewScript string
	//go:embed page/main.js
	mainScript string

	pageScript = apiScript + storeScript + connectionScript + viewScript + mainScript

	pageTemplate = template.Must(template.New("page").Parse(pageHTML))

	pagePolicy = "default-src 'none'; script-src " + hashSource(pageScript) + "; style-src " + hashSource(pageStyle) +
		"; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (a *API) page(w http.ResponseWriter, r *http.Request) error {
	room, status := r.PathValue("room"), http.StatusOK
	// After any other error the page is served all the same: it keeps trying by itself.
	if _, err := a.rooms.Get(r.Context(), room); errors.Is(err, waitroom.ErrNoRoom) {
		room, status = "", http.StatusNotFound
	}
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", pagePolicy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = pageTemplate.Execute(w, struct { // fails only if the buyer has gone
		Room   string
		Style  template.CSS
		Script template.JS
	}{room, template.CSS(pageStyle), template.JS(pageScript)})
	return nil
}
