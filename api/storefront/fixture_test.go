package storefront_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

const (
	adminKey = "an-admin-key-for-tests"
	markup   = `<img src=x onerror="window.ran=1">`
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type event map[string]any

// newAPI runs the real binary under default settings. Its best sellers are shoe, boot, mug and hat, and in market:de boot alone.
func newAPI(t *testing.T) *testenv.Process {
	d := testenv.Deploy(t, "SHELFRANK_CURRENCY=EUR", "SHELFRANK_ADMIN_KEY="+adminKey)
	d.Run("migrate")
	d.Start("consumer")
	api := d.ReadyAPI()

	events := []event{
		{"productId": "shoe", "productName": "Shoe", "brandName": "Acme", "categories": []string{"Shoes > Trail"}, "price": 1234.5, "url": "/products/shoe", "imageUrl": "/picture.svg"},
		{"productId": "boot", "productName": "Boot", "categories": []string{"Shoes > Boots"}, "price": 80, "url": "https://shop.example/boot", "imageUrl": "/missing.png"},
		{"productId": "mug", "productName": markup, "brandName": "<b>Bold</b>", "categories": []string{"<i"}, "url": " JavaScript:window.ran=1", "imageUrl": "data:image/svg+xml,x"},
		{"productId": "hat", "productName": "Hat"},
		{"productId": "boot", "price": 70, "currency": "GBP", "segment": event{"market": "de"}},
	}
	for _, e := range events {
		e["eventType"] = "PRODUCT_UPDATED"
	}
	for id, orders := range map[string]int{"shoe": 5, "boot": 4, "mug": 3, "hat": 2} {
		market := "fr"
		if id == "boot" {
			market = "de"
		}
		for n := range orders {
			events = append(events, event{
				"eventType": "ORDER_CREATED", "orderId": fmt.Sprint(id, n), "productId": id, "quantity": 1, "finalAmount": 10, "segment": event{"market": market},
			})
		}
	}
	body, err := json.Marshal(events)
	must(t, err)
	if answer := testenv.Send(t, http.MethodPost, api.URL+"/api/v1/events", adminKey, string(body)).Body; int(gjson.Get(answer, "data.accepted").Int()) != len(events) {
		t.Fatalf("post events: %s", answer)
	}
	day := func(offset int) string { return time.Now().UTC().AddDate(0, 0, offset).Format(time.DateOnly) } // midnight may pass
	testenv.Eventually(t, "the events are booked", func() bool {
		items := gjson.Get(api.Get("/api/v1/rankings?by=orders&from="+day(-1)+"&to="+day(1), adminKey).Body, "data.content")
		return items.Get("#.breakdown.orders").Raw == "[5,4,3,2]" && !strings.Contains(items.Get("#.productName").Raw, "null")
	})
	return api
}

// A gateway stands before the API under the path /ranks, notes what is asked, and can hold or break requests.
type gateway struct {
	url string

	mu    sync.Mutex
	asked []*url.URL
	held  map[string]chan struct{}
}

func newGateway(t *testing.T, apiURL string) *gateway {
	target, err := url.Parse(apiURL)
	must(t, err)
	g, proxy := &gateway{held: map[string]chan struct{}{}}, httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.StripPrefix("/ranks", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.String(), "away") {
			panic(http.ErrAbortHandler)
		}
		for _, released := range g.note(r.URL) {
			select {
			case <-released:
			case <-r.Context().Done():
			case <-t.Context().Done():
			}
		}
		proxy.ServeHTTP(w, r)
	})))
	t.Cleanup(server.Close)
	g.url = server.URL + "/ranks"
	return g
}

func (g *gateway) note(asked *url.URL) (holds []chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.asked = append(g.asked, asked)
	for text, released := range g.held {
		if strings.Contains(asked.String(), text) {
			holds = append(holds, released)
		}
	}
	return holds
}

// hold keeps back the requests whose address has text in it.
func (g *gateway) hold(text string) (release func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	released := make(chan struct{})
	g.held[text] = released
	return func() { close(released) }
}

func (g *gateway) queries(path string) (queries []url.Values) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, asked := range g.asked {
		if asked.Path == path {
			queries = append(queries, asked.Query())
		}
	}
	return queries
}

// probe runs first in each page. It adds up the browser's own measure of layout shift, and collects what goes wrong.
const probe = `
	window.shift = 0; window.faults = [];
	new PerformanceObserver(list => list.getEntries().forEach(e => shift += e.value)).observe({ type: "layout-shift", buffered: true });
	addEventListener("securitypolicyviolation", e => faults.push(e.violatedDirective + " " + e.blockedURI));
	addEventListener("error", e => faults.push(e.message));
	addEventListener("unhandledrejection", e => faults.push(String(e.reason)));
	window.one = selector => document.querySelector(selector);
	window.parts = (selector, name) => [...document.querySelectorAll(selector)].flatMap(e => [...e.shadowRoot?.querySelectorAll("[part~=" + name + "]") ?? []]);
	window.states = () => [...document.querySelectorAll("shelfrank-list, shelfrank-badge")].map(e => e.getAttribute("state")).join();`

// A shopper looks at a page on another origin than the API's, under the strictest policy that the manual allows.
type shopper struct {
	t   *testing.T
	tab context.Context
}

// visit opens a page, without waiting for what it loads. In body, API stands for apiURL.
func visit(tab context.Context, t *testing.T, apiURL, style, body string) shopper {
	t.Helper()
	mux := http.NewServeMux()
	serve := func(pattern, kind, content string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			w.Header().Set("Content-Security-Policy", fmt.Sprintf(
				"default-src 'none'; script-src 'self' %[1]s/; connect-src %[1]s/; img-src 'self'; style-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'", apiURL))
			_, _ = io.WriteString(w, content)
		})
	}
	serve("/{$}", "text/html; charset=utf-8", `<!doctype html><html lang="en"><script src="/probe.js"></script><link rel="stylesheet" href="/shop.css"><p>Above</p>`+
		strings.ReplaceAll(body, "API", apiURL)+`<p id="below">Below</p>`)
	serve("/probe.js", "text/javascript", probe)
	serve("/shop.css", "text/css", style)
	serve("/picture.svg", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="900"/>`)
	serve("/products/shoe", "text/html", "The shoe's page")
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)

	s := shopper{t, tab}
	s.run(fmt.Sprintf("location.href = %q", site.URL))
	s.sees(`location.origin + !!one("#below")`, site.URL+"true")
	return s
}

func (s shopper) do(steps ...chromedp.Action[chromedp.Void]) {
	s.t.Helper()
	must(s.t, chromedp.Do(s.tab, steps...))
}

func (s shopper) run(statements string) {
	s.t.Helper()
	_, err := chromedp.Run(s.tab, chromedp.Evaluate[bool](statements+"; true"))
	must(s.t, err)
}

// sees waits until a JavaScript expression, as text, is what is wanted.
func (s shopper) sees(expression, want string) {
	s.t.Helper()
	var got string
	defer func() {
		if got != want {
			s.t.Logf("got %q", got)
		}
	}()
	testenv.Eventually(s.t, fmt.Sprintf("%s is %q", expression, want), func() bool {
		var err error
		if got, err = chromedp.Run(s.tab, chromedp.Evaluate[string]("String("+expression+")")); err != nil {
			got = err.Error()
		}
		return got == want
	})
}

// reads waits for the texts of one part of the elements that a selector finds.
func (s shopper) reads(selector, part string, want ...string) {
	s.t.Helper()
	s.sees(fmt.Sprintf(`parts(%q, %q).map(e => e.textContent).join("|")`, selector, part), strings.Join(want, "|"))
}

// painted waits until the browser has drawn the page as it stands, and has reported any shift.
func (s shopper) painted() {
	s.t.Helper()
	s.run(`window.drawn = 0; (function next() { if (++drawn < 5) requestAnimationFrame(next); })()`)
	s.sees(`drawn + performance.getEntriesByName("first-contentful-paint").length`, "6")
}

// undisturbed checks that nothing has moved, thrown or broken the page's policy.
func (s shopper) undisturbed() {
	s.t.Helper()
	s.painted()
	s.sees(`[shift, ...faults]`, "0")
}
