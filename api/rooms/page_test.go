package rooms

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/browser"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

type phone struct {
	t   *testing.T
	tab context.Context
}

func (p phone) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.tab, steps...))
}

// await waits until a JavaScript expression is true. One evaluated during a navigation fails, and is tried again.
func (p phone) await(expression string) {
	p.t.Helper()
	testenv.Eventually(p.t, expression, func() bool {
		holds, err := chromedp.Run(p.tab, chromedp.Evaluate[bool](expression))
		return err == nil && holds
	})
}

func (p phone) sees(id, text string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`(e => e.checkVisibility() && e.textContent === %q)(document.getElementById(%q))`, text, id))
}

// photograph leaves a picture, which go test -artifacts keeps.
func (p phone) photograph(name string) {
	p.t.Helper()
	picture, err := chromedp.Run(p.tab, chromedp.CaptureScreenshot())
	must(p.t, err)
	must(p.t, os.WriteFile(filepath.Join(p.t.ArtifactDir(), name+".png"), picture, 0o600))
}

func TestThePageInChromium(t *testing.T) {
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, "pass ", r.FormValue("pass"))
	}))
	t.Cleanup(shop.Close)
	r := newReplica(t, fmt.Sprintf(`{"capacity":1,"graceSeconds":600,"redirectUrl":%q}`, shop.URL))
	p := phone{t, browser.New(t)}
	page := r.URL + "/rooms/drop"

	t.Log("a buyer joins, keeps the place through a refresh, and moves up")
	ahead := []waitroom.Ticket{r.join(), r.join(), r.join(), r.join()}
	p.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile), chromedp.Navigate(page))
	p.sees("position", "4")
	r.join()
	p.do(chromedp.Reload())
	p.sees("position", "4")
	r.leave(ahead[:2]...)
	p.sees("position", "2")
	p.await(`document.querySelector("progress").value === 50`)
	p.await(`getComputedStyle(document.body).display === "grid" && document.documentElement.scrollWidth === 360`)
	p.photograph("waiting")

	t.Log("the page outlives a cut connection")
	http.DefaultClient.CloseIdleConnections() // or the next call may go out on one that is being cut
	r.CloseClientConnections()
	r.patch(`{"paused":true}`)
	p.sees("wait", "Paused")

	t.Log("it joins again when Redis loses the line, and goes to the shop with a valid pass")
	must(t, r.redis.Del(t.Context(), r.redis.Keys(t.Context(), r.prefix+"*").Val()...).Err())
	p.sees("position", "1")
	r.patch(`{"paused":false}`)
	p.await(`document.body.innerText.startsWith("pass ")`)
	text, err := chromedp.Run(p.tab, chromedp.Evaluate[string](`document.body.innerText`))
	must(t, err)
	wantJSON(t, r.succeed(route.Read, http.MethodPost, drop+"/verify", fmt.Sprintf(`{"pass":%q,"consume":true}`, strings.TrimPrefix(text, "pass "))),
		`{"valid":true,"userId":null}`)

	t.Log("coming back takes a click, and a room for users sends the buyer to the shop")
	r.patch(`{"requireUser":true,"opensAt":"2100-01-01T10:00:00Z"}`)
	p.do(chromedp.Navigate(page))
	p.sees("headline", "Your visit is over")
	p.photograph("ended")
	p.do(chromedp.Click("#rejoin"))
	p.sees("headline", "Join through the shop")

	t.Log("the shop hands a ticket over, and the room closes before it opens")
	var handed waitroom.Ticket
	must(t, json.Unmarshal(r.succeed(route.Ingest, http.MethodPost, drop+"/tickets", `{"userId":7}`), &handed))
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(page+"#ticket="+handed.ID))
	p.sees("headline", "You are early")
	p.await(`location.hash === ""`)
	p.photograph("early")
	r.patch(`{"closed":true}`)
	p.sees("headline", "The line has closed")

	t.Log("an unknown room has a page that says so, on which no stray script runs")
	response, err := chromedp.RunResponse(p.tab, chromedp.Navigate(r.URL+"/rooms/%3Cscript%3E"))
	must(t, err)
	if response.Status != http.StatusNotFound {
		t.Errorf("an unknown room answers %d", response.Status)
	}
	p.sees("headline", "There is no waiting room here")
	p.await(`document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})), !window.ran`)
}
