package demo

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"log/slog"
	"net/http"
	"strings"
)

//go:embed storefront.html storefront.css
var storefrontFiles embed.FS

var pageTemplate = template.Must(template.ParseFS(storefrontFiles, "storefront.html"))

// storefrontPolicy is all that the components need: the API's script and answers, and the catalog's pictures.
const storefrontPolicy = "default-src 'none'; script-src %[1]s; connect-src %[1]s; img-src 'self' %[2]s; style-src 'self'; require-trusted-types-for 'script'"

// page is what the template shows: the home page, or that of Product.
type page struct {
	API, Segment, Locale, Home string
	Markets                    []link
	Product                    *tile
	Featured                   []tile
}

type link struct {
	Title, URL string
	Current    bool
}

type tile struct{ ID, Name, Brand, Category, Picture, URL string }

// storefront serves the shop's pages, once for the whole shop and once under each market's name.
// They hold no rank: the components ask the API at apiURL for those, from the shopper's browser.
func (d *Demo) storefront(apiURL string) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", d.shop.pictures())
	mux.Handle("GET /storefront.css", http.FileServerFS(storefrontFiles))
	sites := append([]market{{title: "All markets", locale: "en"}}, markets[:]...)
	for _, m := range sites {
		serve := func(path, pattern string, p page) {
			p.API, p.Locale, p.Home = apiURL, m.locale, m.path("/")
			if m.name != "" {
				p.Segment = "market:" + m.name
			}
			for _, other := range sites {
				p.Markets = append(p.Markets, link{other.title, other.path(path), other.name == m.name})
			}
			mux.HandleFunc("GET "+m.path(pattern), func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Security-Policy", fmt.Sprintf(storefrontPolicy, apiURL, d.URL))
				if err := pageTemplate.Execute(w, p); err != nil {
					slog.DebugContext(r.Context(), "a page of the storefront was cut short", "error", err)
				}
			})
		}
		var featured []tile
		for _, p := range d.shop.products {
			if p.Hidden {
				continue
			}
			category, _, _ := strings.Cut(p.Categories[0], " > ")
			shown := tile{p.ID, cmp.Or(m.translate(p), p.Name), p.Brand, category, p.picturePath(), m.path(p.URL)}
			serve(p.URL, p.URL, page{Product: &shown})
			if p.place >= 10 && p.place < 16 { // popular enough to earn a badge, and in stock everywhere
				featured = append(featured, shown)
			}
		}
		serve("/", "/{$}", page{Featured: featured})
	}
	return mux
}

// path returns the path of a page on the market's own site.
func (m market) path(page string) string {
	if m.name == "" {
		return page
	}
	return "/" + m.name + page
}
