package demo

import (
	"fmt"
	"net/http"
)

// shapes are SVG paths on a 96 by 96 canvas: a filled body, and lines drawn over it.
var shapes = map[string]struct{ body, lines string }{
	"shoe":    {"M14 34q10 9 22-3l22 19q24 3 24 16H14z", "M14 59h66M40 42l5-4M47 48l5-4"},
	"boot":    {"M26 18h26v30l20 9q7 4 7 19H26z", "M26 68h52M44 28h8M44 36h8M44 44h8"},
	"jacket":  {"M38 18h20l16 9 9 42-10 2-6-26v34H29V45l-6 26-10-2 9-42z", "M48 28v51M38 18l10 10 10-10M35 60v8M61 60v8"},
	"shirt":   {"M36 21q12 10 24 0l22 13-7 13-9-4v33H30V43l-9 4-7-13z", "M30 54h36M30 61h36"},
	"hat":     {"M22 72V58h3q0-26 19-29a7 7 0 1 1 8 0q19 3 19 29h3v14z", "M25 58h46M35 58v14M48 58v14M61 58v14"},
	"pack":    {"M26 42q0-17 15-19v-7h14v7q15 2 15 19v38H26z", "M35 55h26v17H35zM27 41h42M48 41v6"},
	"duffel":  {"M22 38h11q0-16 15-16t15 16h11q9 0 9 17t-9 17H22q-9 0-9-17t9-17zm16 0h20q0-11-10-11t-10 11z", "M35 40v32M61 40v32M43 48h10"},
	"tent":    {"M48 20l38 54H10z", "M48 22v24M35 74l13-28 13 28"},
	"lantern": {"M44 14h8v8h7l7 11h-4v35h4v11H30V68h4V33h-4l7-11h7z", "M34 34h28M34 67h28M48 42q-11 16 0 17 11-1 0-17z"},
	"bottle":  {"M41 14h14v13q9 4 9 14v40H32V41q0-10 9-14z", "M41 24h14M32 48h32M32 68h32"},
	"mug":     {"M20 28h44v8q17 0 17 14t-17 14q0 10-10 10H30q-10 0-10-10zm44 14v16q11 0 11-8t-11-8z", "M20 35h42M29 44v18"},
}

const pictureFormat = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 96" width="192" height="192">
<rect width="96" height="96" fill="hsl(%[1]d,45%%,91%%)"/>
<g stroke-width="2.5" stroke-linecap="round" stroke-linejoin="round">
<path d="%[2]s" fill="hsl(%[1]d,42%%,42%%)" fill-rule="evenodd" stroke="hsl(%[1]d,42%%,42%%)"/>
<path d="%[3]s" fill="none" stroke="hsl(%[1]d,45%%,91%%)"/>
</g></svg>
`

func (p product) picturePath() string {
	if p.ParentID != "" {
		return "/" + p.ParentID + ".svg"
	}
	return "/" + p.ID + ".svg"
}

func (s shop) pictures() http.Handler {
	mux := http.NewServeMux()
	for _, p := range s.products {
		mux.HandleFunc("GET "+p.picturePath(), func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "image/svg+xml")
			w.Header().Set("Cache-Control", "max-age=3600")
			fmt.Fprintf(w, pictureFormat, p.hue, shapes[p.shape].body, shapes[p.shape].lines)
		})
	}
	return mux
}
