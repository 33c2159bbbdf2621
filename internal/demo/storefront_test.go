package demo_test

import (
	"bufio"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/browser"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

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

	must(t, chromedp.Do(tab, chromedp.EmulateViewport(1200, 770), chromedp.Navigate(startStorefront(t))))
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

// startStorefront runs the demo, and returns the first address that it prints.
func startStorefront(t *testing.T) string {
	t.Helper()
	cmd := dev(t, t.TempDir(), "--demo")
	cmd.Stderr = t.Output()
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGINT) }
	greeting, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // it reports the end of the test's context
	for lines := bufio.NewScanner(greeting); lines.Scan(); {
		if _, address, found := strings.Cut(lines.Text(), "http://"); found {
			return "http://" + address
		}
	}
	t.Fatal("the demo ended before it was ready")
	return ""
}
