package browser

import (
	"context"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Tab is what a test can do in both browsers.
type Tab interface {
	// Navigate returns once the page has loaded.
	Navigate(url string) error
	// Evaluate runs a JavaScript expression whose value is a string, or a promise of one.
	Evaluate(expression string) (string, error)
	Close() error
}

// ChromiumTab is a [Tab] whose context also works with chromedp.
type ChromiumTab struct{ context.Context }

// NewChromiumTab opens a tab in a browser from [New]. The page counts as visible, however many others
// are open. The tab closes when the test ends.
func NewChromiumTab(browser context.Context, t testing.TB) ChromiumTab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	if _, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}); err != nil {
		t.Fatalf("open a tab: %v", err)
	}
	return ChromiumTab{ctx}
}

// Navigate implements [Tab].
func (c ChromiumTab) Navigate(url string) error { return chromedp.Do(c, chromedp.Navigate(url)) }

// Evaluate implements [Tab].
func (c ChromiumTab) Evaluate(expression string) (string, error) {
	return chromedp.Run(c, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
}

// Close implements [Tab].
func (c ChromiumTab) Close() error { return chromedp.Cancel(c) }
