package storefront_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/browser"
)

const (
	script = `<script src="API/shelfrank.js"></script>`
	strip  = "shelfrank-list"
	badge  = "shelfrank-badge"
)

func TestTheComponentsInChromium(t *testing.T) {
	t.Parallel()
	api, tab := newAPI(t), browser.New(t)
	for _, c := range []struct {
		name string
		test func(context.Context, *testing.T, string)
	}{
		{"one tag and one element show the catalog safely", showsTheCatalog},
		{"a strip is accessible", isAccessible},
		{"the shop styles it", takesStyles},
		{"loading moves nothing", movesNothing},
		{"a failure shows nothing", showsNothingOnFailure},
		{"the latest attributes win", followsAttributes},
		{"badges share requests", badgesShareRequests},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(tab, t, api.URL) })
	}
}

func showsTheCatalog(tab context.Context, t *testing.T, api string) {
	s := visit(tab, t, api, "", script+script+`<shelfrank-list id="all"></shelfrank-list>
		<div lang="de_DE"><shelfrank-list id="german" category="Shoes" segment="market:de"></shelfrank-list></div>`)
	s.reads("#all", "name", "Shoe", "Boot", markup, "Hat")
	s.reads("#all", "brand", "Acme", "", "<b>Bold</b>", "")
	s.reads("#all", "price", "€1,234.50", "€80.00", "", "")
	s.reads("#german", "price", "70,00\u00a0£", "1.234,50\u00a0€")
	s.sees(`parts("#all", "card").map(e => e.href?.replace(location.origin, "SHOP"))`, "SHOP/products/shoe,https://shop.example/boot,,")
	s.sees(`parts("#all", "picture").map(e => e.naturalWidth)`, "300")
	s.sees(`window.ran`, "undefined")
	s.undisturbed()
}

func isAccessible(tab context.Context, t *testing.T, api string) {
	s := visit(tab, t, api, "", script+`<shelfrank-list category="Shoes"><h2>Top shoes</h2></shelfrank-list>`)
	s.reads(strip, "name", "Shoe", "Boot")
	tree, err := chromedp.Call(tab, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	must(t, err)
	var heard []string
	for _, node := range tree.Nodes {
		if !node.Ignored && slices.Contains([]string{`"heading"`, `"list"`, `"listitem"`, `"link"`, `"image"`}, string(node.Role.Value)) {
			heard = append(heard, strings.ReplaceAll(string(node.Role.Value)+string(node.Name.Value), `"`, " "))
		}
	}
	slices.Sort(heard)
	for i := range heard {
		heard[i] = strings.Join(strings.Fields(strings.NewReplacer(`\u20ac`, "€").Replace(heard[i])), " ")
	}
	want := []string{"heading Top shoes", "link Acme Shoe €1,234.50", "link Boot €80.00", "list Top shoes", "listitem", "listitem"}
	if diff := cmp.Diff(want, heard); diff != "" {
		t.Errorf("what a screen reader is told (-want +got):\n%s", diff)
	}

	for _, motion := range [][2]string{{"reduce", "0s"}, {"no-preference", "0.2s"}} {
		_, err = chromedp.Call(tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: motion[0]}},
		})
		must(t, err)
		s.sees(`getComputedStyle(parts("shelfrank-list", "picture")[0]).transitionDuration`, motion[1])
	}

	s.do(chromedp.KeyEvent(kb.Tab))
	s.sees(`getComputedStyle(one("shelfrank-list").shadowRoot.activeElement, "::after").borderTopWidth`, "2px")
	s.do(chromedp.KeyEvent(kb.Enter))
	s.sees(`location.pathname`, "/products/shoe")
}

func takesStyles(tab context.Context, t *testing.T, api string) {
	const style = `:root { --shelfrank-height: 250px; --shelfrank-item-width: 100px; --shelfrank-accent: rgb(0, 0, 9) }
		shelfrank-list::part(price) { color: rgb(9, 0, 0) }`
	s := visit(tab, t, api, style, script+`<shelfrank-list></shelfrank-list><shelfrank-badge product="shoe"></shelfrank-badge>`)
	s.sees(`[one("shelfrank-list").offsetHeight, parts("shelfrank-list", "item")[0].offsetWidth]`, "250,100")
	s.sees(`getComputedStyle(parts("shelfrank-list", "price")[0]).color`, "rgb(9, 0, 0)")
	s.sees(`getComputedStyle(parts("shelfrank-badge", "badge")[0]).backgroundColor`, "rgb(0, 0, 9)")
}

func movesNothing(tab context.Context, t *testing.T, api string) {
	const (
		elements = `<shelfrank-badge product="shoe"></shelfrank-badge><shelfrank-badge product="unknown"></shelfrank-badge>
			<shelfrank-list><h2>Best sellers</h2></shelfrank-list>`
		room = `shelfrank-list:not(:defined) { display: flow-root; height: 20rem; visibility: hidden; }
			shelfrank-badge:not(:defined) { display: block; height: 1.5rem; }`
		async = `<script async src="API/shelfrank.js"></script>`
	)
	for _, c := range []struct {
		style, tag, late string
		moves            bool
	}{
		{"", script, "/api/", false},
		{room, async, "shelfrank.js", false},
		{"", async, "shelfrank.js", true}, // which also shows that the measure works
	} {
		g := newGateway(t, api)
		release := g.hold(c.late)
		s := visit(tab, t, g.url, c.style, c.tag+elements)
		s.painted()
		s.sees(`one("h2").checkVisibility({ visibilityProperty: true })`, fmt.Sprint(c.moves))
		release()
		s.sees(`states()`, "ready,empty,ready")
		s.sees(`parts("shelfrank-list", "picture").map(e => e.naturalWidth)`, "300")
		if c.moves {
			s.sees(`shift > 0`, "true")
		} else {
			s.undisturbed()
		}
	}
}

func showsNothingOnFailure(tab context.Context, t *testing.T, api string) {
	g := newGateway(t, api)
	g.hold("slow")
	s := visit(tab, t, g.url, "hr { margin-top: 200vh }", script+`
		<shelfrank-badge product="shoe" list="away"></shelfrank-badge><shelfrank-badge product="shoe" list="slow"></shelfrank-badge>
		<shelfrank-list id="seen" list="away"><h2>Away</h2></shelfrank-list><hr>
		<shelfrank-list id="unseen" list="slow"><h2>Slow</h2></shelfrank-list>
		<shelfrank-list size="-1"><h2>Refused</h2></shelfrank-list>
		<shelfrank-list category="Kites"><h2>Empty</h2></shelfrank-list>`)
	s.sees(`states()`, "failed,failed,failed,failed,failed,empty")
	s.sees(`document.body.innerText.split(/\s+/)`, "Above,Below")
	s.sees(`parts("shelfrank-list", "item").length + parts("shelfrank-badge", "badge").length`, "0")
	s.sees(`[...document.querySelectorAll("shelfrank-list")].map(e => e.offsetHeight)`, "320,0,0,0")
	s.undisturbed()

	s.run(`one("#unseen").setAttribute("list", "popular")`)
	s.sees(`one("#unseen").offsetHeight`, "320")
	s.run(`one("#unseen").setAttribute("list", "away")`)
	s.reads("#unseen", "name")
}

func followsAttributes(tab context.Context, t *testing.T, api string) {
	const path = "/api/v1/lists/best-sellers"
	g := newGateway(t, api)
	release := g.hold("Acme")
	s := visit(tab, t, g.url, "", script+`<shelfrank-list brand="Acme"></shelfrank-list>`)
	testenv.Eventually(t, "the first request is held", func() bool { return len(g.queries(path)) == 1 })
	s.run(`window.list = one("shelfrank-list"); list.removeAttribute("brand"); list.setAttribute("segment", "market:de"); list.setAttribute("fill", "false")`)
	s.reads(strip, "name", "Boot")
	release()
	s.sees(`performance.getEntriesByType("resource").some(e => e.name.includes("Acme"))`, "true")
	s.painted()
	s.reads(strip, "name", "Boot")

	s.run(`list.removeAttribute("fill")`)
	s.sees(`parts("shelfrank-list", "filled").map(e => e.dataset.product)`, "shoe,mug,hat")
	s.run(`Object.entries({ segment: "market:de, market:fr market:New Zealand", size: 2, variants: "apart" }).forEach(a => list.setAttribute(...a))`)
	s.reads(strip, "name", "Shoe", "Boot")
	const last = "segment=market%3Ade&segment=market%3Afr&segment=market%3ANew+Zealand&size=2&variants=apart"
	if asked := g.queries(path); len(asked) != 4 || asked[3].Encode() != last {
		t.Errorf("got the requests %v, want four, the last being %s", asked, last)
	}
}

func badgesShareRequests(tab context.Context, t *testing.T, api string) {
	const path = "/api/v1/ranks"
	g := newGateway(t, api)
	s := visit(tab, t, g.url, "", script+`
		<shelfrank-badge product="shoe"></shelfrank-badge>
		<shelfrank-badge product="boot"></shelfrank-badge>
		<shelfrank-badge product="boot" category="Shoes" text="Nr. {rank} in Schuhe"></shelfrank-badge>
		<shelfrank-badge product="boot" category="Shoes" max-rank="1"></shelfrank-badge>
		<shelfrank-badge product="mug"></shelfrank-badge>
		<shelfrank-badge product="hat"></shelfrank-badge>
		<shelfrank-badge product="unknown"></shelfrank-badge>
		<shelfrank-badge product="`+strings.Repeat("x", 129)+`"></shelfrank-badge>`)
	s.reads(badge, "badge", "#1 in Shoes", "#1 in Boots", "Nr. 2 in Schuhe", "#1 in <i", "#4 overall")
	if asked := g.queries(path); len(asked) != 1 {
		t.Errorf("got the requests %v, want one", asked)
	}
	s.undisturbed()

	s.run(`one("shelfrank-badge").setAttribute("segment", "market:de")`) // where the shoe only fills the list
	s.sees(`one("shelfrank-badge").getAttribute("state")`, "empty")

	s.run(`for (let i = 0; i <= 100; i++) {
		const badge = document.createElement("shelfrank-badge");
		badge.setAttribute("product", i < 100 ? i : "shoe");
		one("#below").append(badge);
	}`)
	s.reads("#below *", "badge", "#1 in Shoes")
	s.sees(`document.querySelectorAll("#below [state=empty]").length`, "100")
	if asked := g.queries(path); len(asked) != 4 {
		t.Errorf("101 more badges made %d requests, want 2", len(asked)-2)
	}
}
