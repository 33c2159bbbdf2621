package dashboard

import (
	"cmp"
	"embed"
	"net/http"

	"github.com/shelfrank/shelfrank/api/reply"
)

//go:embed page
var files embed.FS

// policy lets the page reach only this server, and the catalog's pictures wherever they are.
// Trusted Types with no policy make the browser refuse any text that is assigned as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' https: http:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func serveFile(w http.ResponseWriter, r *http.Request) error {
	name := cmp.Or(r.PathValue("file"), "index.html")
	content, err := files.ReadFile("page/" + name)
	if err != nil {
		return reply.NotFound("the dashboard has no such file")
	}
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Referrer-Policy", "no-referrer")
	// Asking each time keeps the modules of two versions from meeting after an upgrade.
	header.Set("Cache-Control", "no-cache")
	reply.File(w, r, name, content)
	return nil
}
