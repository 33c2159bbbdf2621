package dashboard_test

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/browser"
	"github.com/shelfrank/shelfrank/internal/testenv/proxy"
)

//go:embed testdata/clock.js
var clock string

// A merchandiser has one tab, and reaches the shop through a proxy that can be made to fail.
type merchandiser struct {
	*shop
	t     *testing.T
	tab   context.Context
	proxy *proxy.Faulty
}

func newMerchandiser(chromium context.Context, t *testing.T, s *shop) merchandiser {
	tab := browser.NewChromiumTab(chromium, t)
	m := merchandiser{s.in(t), t, tab, proxy.NewFaulty(t, s.url)}
	m.do(chromedp.EmulateViewport(1440, 900))
	_, err := chromedp.Call(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: clock})
	must(t, err)
	// The browser is half a day or more away from the shop, whose clocks show noon.
	_, offset := s.now.Zone()
	_, err = chromedp.Call(tab, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: fmt.Sprintf("Etc/GMT%+d", (24-offset/3600)%24-12)})
	must(t, err)
	_, err = chromedp.Call(tab, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: "en-US"})
	must(t, err)
	t.Cleanup(func() {
		if errors := m.read(`errors.join("\n")`); errors != "" {
			t.Errorf("the page threw:\n%s", errors)
		}
		if t.Failed() {
			t.Logf("%s reads:\n%s", m.read("location.href"), m.read("document.body.innerText"))
		}
	})
	return m
}

func (m merchandiser) do(steps ...chromedp.Action[chromedp.Void]) {
	m.t.Helper()
	must(m.t, chromedp.Do(m.tab, steps...))
}

// opens loads the page with a query, such as "?period=daily".
func (m merchandiser) opens(query string) {
	m.t.Helper()
	m.do(chromedp.Navigate(m.proxy.URL + "/" + query))
}

// opensWith does the same in a tab that holds a key.
func (m merchandiser) opensWith(key, query string) {
	m.t.Helper()
	m.opens("healthz")
	m.read(fmt.Sprintf(`sessionStorage.setItem("shelfrank.key", %q)`, key))
	m.opens(query)
}

// read returns the value of a JavaScript expression as text, or the error that it gave.
func (m merchandiser) read(expression string) string {
	text, err := chromedp.Run(m.tab, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		return err.Error()
	}
	return strings.Join(strings.Fields(text), " ") // dates are written with several kinds of space
}

// holds waits until an expression gives want, while the page's clock stands still.
func (m merchandiser) holds(expression, want string) {
	m.t.Helper()
	m.waitFor(expression, want, func() {})
}

// gets waits for the same while the page's time passes. It passes only between requests, so none of them times out.
func (m merchandiser) gets(expression, want string) {
	m.t.Helper()
	m.waitFor(expression, want, func() { m.read(`clock.idle() && clock.tick()`) })
}

func (m merchandiser) waitFor(expression, want string, meanwhile func()) {
	m.t.Helper()
	var got string
	defer func() {
		if got != want {
			m.t.Errorf("%s\n got %s\nwant %s", expression, got, want)
		}
	}()
	testenv.Eventually(m.t, "the page shows it", func() bool {
		if got = m.read(expression); got != want {
			meanwhile()
		}
		return got == want
	})
}

// waitsSeconds lets the page's time pass, whether or not its requests are answered.
func (m merchandiser) waitsSeconds(seconds int) {
	for range seconds {
		m.read(`clock.tick()`)
	}
}

// waitsThroughRefreshes lets the page's time pass, and lets each request end.
func (m merchandiser) waitsThroughRefreshes(seconds int) {
	m.t.Helper()
	for range seconds {
		m.holds(`clock.idle() && !clock.tick()`, "true")
	}
	m.holds(`clock.idle()`, "true")
}

func element(selector string) string { return fmt.Sprintf(`document.querySelector(%q)`, selector) }

// texts is an expression for the texts or values of the visible elements that a selector finds, with | between them.
func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())
		.map(e => e.matches("input, select") ? e.value : e.textContent).join("|")`, selector)
}

func (m merchandiser) sees(selector string, want ...string) {
	m.t.Helper()
	m.gets(texts(selector), strings.Join(want, "|"))
}

func (m merchandiser) seesBoard(names ...string) {
	m.t.Helper()
	m.sees(`#table[aria-busy="false"] a`, names...)
}

// isTold waits for the message at the end of an action. That would go away if time passed.
func (m merchandiser) isTold(message string) {
	m.t.Helper()
	m.holds(texts("#message"), message)
}

func (m merchandiser) hasFocusOn(id string) {
	m.t.Helper()
	m.holds("document.activeElement.id", id)
}

// presses works a control from the keyboard, once that is enabled.
func (m merchandiser) presses(selector, keys string) {
	m.t.Helper()
	m.gets(fmt.Sprintf(`(e => e.ariaDisabled !== "true" && (e.focus(), e === document.activeElement))(%s)`, element(selector)), "true")
	m.do(chromedp.KeyEvent(keys))
}

// types replaces the text of a field.
func (m merchandiser) types(selector, text string) {
	m.t.Helper()
	m.presses(selector, "")
	m.read(element(selector) + ".select()")
	m.do(chromedp.KeyEvent(text))
}

// picks sets a select or a date, as the browser's own picker would.
func (m merchandiser) picks(selector, value string) {
	m.t.Helper()
	m.gets(fmt.Sprintf(`(e => (e.focus(), e.value = %[2]q, e.value === %[2]q && (e.dispatchEvent(new Event("change")), true)))(%[1]s)`, element(selector), value), "true")
}

// aimsAt returns a function that clicks where a control is now, as the first or the second click of a double click.
func (m merchandiser) aimsAt(selector string) (click func(count int)) {
	m.t.Helper()
	m.presses(selector, "")
	var x, y float64
	_, err := fmt.Sscan(m.read(`(r => (r.x + r.width / 2) + " " + (r.y + r.height / 2))(`+element(selector)+`.getBoundingClientRect())`), &x, &y)
	must(m.t, err)
	return func(count int) { m.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(count))) }
}

func (m merchandiser) entersKey(key string) {
	m.t.Helper()
	m.hasFocusOn("key")
	m.types("#key", key+kb.Enter)
}

// saves presses a button, and returns the lines of the file that it saves under a name.
func (m merchandiser) saves(button, name string) []string {
	m.t.Helper()
	folder := m.t.TempDir()
	_, err := chromedp.CallBrowser(m.tab, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	must(m.t, err)
	m.presses(button, kb.Enter)
	m.isTold("Saved " + name + ".")
	var file []byte
	testenv.Eventually(m.t, name+" is saved", func() bool {
		file, _ = os.ReadFile(filepath.Join(folder, name))
		return len(file) > 0
	})
	text, marked := strings.CutPrefix(string(file), "\uFEFF")
	if !marked {
		m.t.Errorf("%s has no byte-order mark", name)
	}
	return strings.Split(strings.TrimSpace(text), "\n")
}

func (m merchandiser) expect(what string, got, want any) {
	m.t.Helper()
	if got != want {
		m.t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}
