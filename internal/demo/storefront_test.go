package demo_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/browser"
)

// With go test -artifacts, this leaves the picture for docs/storefront.png.
func TestTheStorefrontInChromium(t *testing.T) {
	t.Parallel()
	tab := browser.New(t)
	await := func(expression string) {
		t.Helper()
		testenv.Eventually(t, expression, func() bool {
			holds, err := chromedp.Run(tab, chromedp.Evaluate[bool](expression))
			return err == nil && holds
		})
	}
	const (
		allShown = `[...document.querySelectorAll("shelfrank-list")].every(e => e.getAttribute("state") === "ready")`
		best     = `document.querySelector("shelfrank-list").shadowRoot`
	)

	must(t, chromedp.Do(tab, chromedp.EmulateViewport(1200, 770), chromedp.Navigate(startDemo(t, t.TempDir()).storefront)))
	await(allShown + ` && !!document.querySelector("shelfrank-badge[state=ready]")`)

	await(`document.querySelector("nav a[href='/uk/']").click(), true`)
	await(`location.pathname === "/uk/" && !!document.querySelector("shelfrank-badge[state=ready]") && ` + allShown)
	await(`[...` + best + `.querySelectorAll("a")].every(a => a.textContent.includes("£") && a.querySelector("img").naturalWidth > 0)`)
	picture, err := chromedp.Run(tab, chromedp.CaptureScreenshot())
	must(t, err)
	must(t, os.WriteFile(filepath.Join(t.ArtifactDir(), "storefront.png"), picture, 0o600))

	await(best + `.querySelector("a").click(), true`)
	await(`location.pathname.startsWith("/uk/products/") && !!document.querySelector("shelfrank-badge[state=ready]") && ` + allShown)
}
