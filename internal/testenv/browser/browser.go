// Package browser starts a headless Chromium or Firefox for tests of pages.
package browser

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// timeout bounds a test's whole use of the browser. Only a failing test waits for it.
const timeout = 5 * time.Minute

// InsecureHost is a name for 127.0.0.1 in both browsers. A page from it is not a secure context, so it
// lacks what a shop on plain http lacks.
const InsecureHost = "shop.test"

// New starts Chromium with an empty profile and returns the context of its first tab, for chromedp.Do
// and chromedp.Run. The browser stops when the test ends. Without Chromium the test is skipped, or
// fails in CI.
func New(t testing.TB) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")),
		chromedp.DisableGPU,
		// With chromedp's defaults, these keep the browser from calling anything but the page.
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP "+InsecureHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	)
	if os.Geteuid() == 0 { // Chromium's sandbox does not start as root
		options = append(options, chromedp.NoSandbox)
	}

	// Not t.Context, which ends before the cleanups that may still use the browser.
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	t.Cleanup(cancel)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		t.Fatalf("start Chromium: %v", err)
	}
	return ctx
}
