package rooms

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/browser"
	"github.com/shelfrank/shelfrank/internal/testenv/proxy"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

// Patterns for the faulty proxy.
const (
	joins    = "^POST .*/tickets$"
	polls    = "^GET .*/tickets/[^/]+$"
	streams  = "/events$"
	apiCalls = " /api/"
)

// sale is a paused room with a shop behind it, and a browser that reaches it on plain http through a
// faulty proxy. Each sale has its own origin, so several can share a browser.
type sale struct {
	*replica
	proxy  *proxy.Faulty
	page   string
	shop   string
	newTab func(testing.TB) browser.Tab
}

func newSale(t *testing.T, newTab func(testing.TB) browser.Tab, flags ...string) *sale {
	t.Helper()
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "<h1>Checkout</h1><p id=pass>", r.FormValue("pass"))
	}))
	t.Cleanup(shop.Close)
	settings := fmt.Sprintf(`{"capacity":1,"paused":true,"graceSeconds":600,"redirectUrl":%q}`, shop.URL+"/checkout")
	s := &sale{replica: newReplica(t, settings, flags...), shop: shop.URL, newTab: newTab}
	s.proxy = proxy.NewFaulty(t, s.URL)
	s.page = insecure(s.proxy.URL) + "/rooms/drop"
	return s
}

func insecure(url string) string { return strings.Replace(url, "127.0.0.1", browser.InsecureHost, 1) }

func (s *sale) joinAs(user string) (ticket waitroom.Ticket) {
	s.t.Helper()
	must(s.t, json.Unmarshal(s.succeed(route.Ingest, http.MethodPost, drop+"/tickets", fmt.Sprintf(`{"userId":%q}`, user)), &ticket))
	return ticket
}

// wantTickets checks how many tickets have been given out, and how many still wait.
func (s *sale) wantTickets(joined, waiting int) {
	s.t.Helper()
	room, err := s.api.rooms.Get(s.t.Context(), "drop")
	must(s.t, err)
	if room.Joined != joined || room.Waiting != waiting {
		s.t.Fatalf("%d joined and %d wait, want %d and %d", room.Joined, room.Waiting, joined, waiting)
	}
}

func (s *sale) awaitStreams(count int) {
	s.t.Helper()
	testenv.Eventually(s.t, fmt.Sprint(count, " open streams"), func() bool { return s.api.streams.count() == count })
}

// loseLine leaves Redis without the room's tickets, as a crash does, or time once they have ended.
func (s *sale) loseLine() {
	s.t.Helper()
	must(s.t, s.redis.Del(s.t.Context(), s.prefix+"room:{drop}:room").Err())
}

type tab struct {
	browser.Tab
	t *testing.T
}

func (s *sale) blankTab() tab { return tab{s.newTab(s.t), s.t} }

func (s *sale) open(url string) tab {
	s.t.Helper()
	opened := s.blankTab()
	must(s.t, opened.Navigate(url))
	return opened
}

func (p tab) run(script string) {
	p.t.Helper()
	_, err := p.Evaluate("{" + script + `}; ""`)
	must(p.t, err)
}

// await waits until a JavaScript expression is true. One evaluated during a navigation fails, and is tried again.
func (p tab) await(expression string) {
	p.t.Helper()
	held := false
	defer func() {
		if !held {
			text, err := p.Evaluate("document.body.innerText")
			p.t.Logf("the page says %q %v", text, err)
		}
	}()
	testenv.Eventually(p.t, expression, func() bool {
		value, _ := p.Evaluate("String(" + expression + ")")
		return value == "true"
	})
	held = true
}

func shows(selector, text string) string {
	return fmt.Sprintf(`(e => e.checkVisibility() && e.textContent.includes(%q))(document.querySelector(%q))`, text, selector)
}

func (p tab) sees(selector, text string) {
	p.t.Helper()
	p.await(shows(selector, text))
}

func (p tab) seesPosition(position int) {
	p.t.Helper()
	p.await(fmt.Sprintf(`%s && document.title === "Position %d in line"`, shows("#position", fmt.Sprint(position)), position))
}

// seesNoPlace waits for a headline, with no position on the page, in its title or for a screen reader.
func (p tab) seesNoPlace(headline string) {
	p.t.Helper()
	p.await(shows("h1", headline) + ` && !/position/i.test(document.title + document.body.innerText)`)
}

func (p tab) click(selector string) {
	p.t.Helper()
	p.sees(selector, "")
	p.run(fmt.Sprintf(`const e = document.querySelector(%q); e.focus(); e.click()`, selector))
}

func (p tab) reload() {
	p.t.Helper()
	p.run(`window.old = true; setTimeout(() => location.reload())`)
	p.await(`!window.old && document.readyState === "complete"`)
}

// skip moves the page's clock, as a device's sleep does.
func (p tab) skip(duration time.Duration) {
	p.t.Helper()
	p.run(fmt.Sprintf(`const now = Date.now; Date.now = () => now() + %d`, duration.Milliseconds()))
}

// eventuallySees skips time until the text shows, so that a test need not wait for the page's next try.
func (p tab) eventuallySees(selector, text string) {
	p.t.Helper()
	p.await(shows(selector, text) + ` || (now => { Date.now = () => now() + 250 })(Date.now)`)
}

// photograph checks that the page fits a small phone, and leaves pictures, which go test -artifacts keeps.
func (p tab) photograph(name string) {
	p.t.Helper()
	chromium := p.Tab.(browser.ChromiumTab)
	for _, size := range [][2]int64{{1280, 720}, {320, 568}} {
		must(p.t, chromedp.Do(chromium, chromedp.EmulateViewport(size[0], size[1])))
		p.await(`[document.documentElement, document.querySelector("main")].every(e => e.scrollWidth <= e.clientWidth)`)
		picture, err := chromedp.Run(chromium, chromedp.CaptureScreenshot())
		must(p.t, err)
		must(p.t, os.WriteFile(filepath.Join(p.t.ArtifactDir(), fmt.Sprint(name, "-", size[0], ".png")), picture, 0o600))
	}
}
