package dashboard_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/browser"
)

type merchandiser struct {
	t   *testing.T
	tab context.Context
}

func (m merchandiser) do(steps ...chromedp.Action[chromedp.Void]) {
	m.t.Helper()
	must(m.t, chromedp.Do(m.tab, steps...))
}

// await waits until a JavaScript expression is true.
func (m merchandiser) await(expression string) {
	m.t.Helper()
	testenv.Eventually(m.t, expression, func() bool {
		holds, err := chromedp.Run(m.tab, chromedp.Evaluate[bool](expression))
		return err == nil && holds
	})
}

// texts is an expression for the texts of the visible elements that a selector finds, with | between them.
func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join("|")`, selector)
}

func (m merchandiser) sees(selector string, want ...string) {
	m.t.Helper()
	m.await(fmt.Sprintf(`%s === %q`, texts(selector), strings.Join(want, "|")))
}

func (m merchandiser) seesBoard(names ...string) {
	m.t.Helper()
	m.sees("#rows a", names...)
}

// press works a control from the keyboard.
func (m merchandiser) press(selector, keys string) {
	m.t.Helper()
	m.await(fmt.Sprintf(`(e => (e.focus(), e === document.activeElement))(document.querySelector(%q))`, selector))
	m.do(chromedp.KeyEvent(keys))
}

func (m merchandiser) enterKey(key string) {
	m.t.Helper()
	m.await(`document.activeElement.id === "key" && (document.activeElement.select(), true)`)
	m.do(chromedp.KeyEvent(key + kb.Enter))
}

// photograph leaves a picture, which go test -artifacts keeps.
func (m merchandiser) photograph(name string) {
	m.t.Helper()
	picture, err := chromedp.Run(m.tab, chromedp.CaptureScreenshot())
	must(m.t, err)
	must(m.t, os.WriteFile(filepath.Join(m.t.ArtifactDir(), name+".png"), picture, 0o600))
}

func TestThePageInChromium(t *testing.T) {
	s := newShop(t)
	m := merchandiser{t, browser.New(t)}
	const shoe, formula, unnamed = "Trail shoe", "=1+1", "Product 4"

	t.Log("without a key: the order, pictures and movement, and the shop's words as text")
	m.do(chromedp.EmulateViewport(1400, 900), chromedp.Navigate(s.url))
	m.seesBoard(shoe, markup, formula, unnamed)
	m.sees("#headings th", "Rank", "Move", "Product")
	m.sees("td.move", "up 1", "New", "down 2", "New")
	m.await(`(all => all.length === 1 && all[0].naturalWidth > 0)(document.querySelectorAll("#rows img")) && !window.ran`)
	m.await(`(() => { try { document.body.innerHTML = "<b>"; } catch { return true; } })()`)
	m.sees("#lag, #temporal", "Healthy")

	t.Log("a live board moves and leaves the focus where it is")
	m.press("#rows tr:nth-child(3) a", "")
	m.await(`document.activeElement.addEventListener("blur", () => window.blurred = true), true`)
	s.view("3", 15, 0)
	m.seesBoard(shoe, formula, markup, unnamed)
	m.await(`document.activeElement.textContent === "=1+1" && !window.blurred`)

	t.Log("the view is in the URL")
	m.await(`document.querySelector("#group").length === 6`)
	m.press("#group", kb.ArrowDown)
	m.seesBoard(markup)
	m.sees("h1", "Top products in Hats & <caps")
	m.do(chromedp.Navigate(s.url + "/?category=Shoes"))
	m.seesBoard(shoe, formula)
	m.press("#earlier", kb.Enter)
	m.seesBoard(formula, shoe)
	m.await(fmt.Sprintf(`location.search === "?date=%s&category=Shoes"`, s.day(-1)))
	m.press("#earlier", kb.Enter)
	m.sees("#state strong", "Nothing ranks here")
	m.await(`history.back(), true`)
	m.seesBoard(formula, shoe)
	m.do(chromedp.Navigate(s.url + "/?date=soon"))
	m.sees("#state strong", "There is no such board")

	t.Log("sales figures need a key, which stays in the tab")
	m.do(chromedp.Navigate(s.url + "/?by=revenue"))
	m.press("#state button", kb.Enter)
	m.enterKey("wrong")
	m.sees("#key-error", "The key is unknown.")
	m.enterKey(adminKey)
	m.sees("td.value", "€99.00")
	m.press(`[value="orders"]`, " ")
	m.sees("h1, td.value", "Most orders", "1")
	m.await(fmt.Sprintf(`document.querySelector("#temporal").href === %q`, temporalUI))
	m.await(fmt.Sprintf(`!localStorage.length && ![location.href, ...performance.getEntries().map(e => e.name)].join().includes(%q)`, adminKey))

	t.Log("every period has a board, or says why not")
	m.do(chromedp.Navigate(s.url + "/?period=weekly&date=2020-01-01"))
	m.sees("#state strong", "Nothing ranks in this period")
	m.do(chromedp.Navigate(s.url + "/?period=weekly"))
	m.seesBoard(formula, shoe)
	m.press(`[value="last_30_days"]`, " ")
	m.seesBoard(formula, shoe)
	m.press(`[value="trending"]`, " ")
	m.sees("th.value", "Growth")
	m.press(`[value="span"]`, " ")
	m.sees("td.value", "3.20", "2.90", "2.00", "0.72")
	m.do(chromedp.Navigate(s.url + "/?period=hourly&hour=" + s.now.Add(time.Hour).Format("2006010215")))
	m.await(`document.querySelector("#earlier").ariaDisabled === "false"`)
	m.press("#earlier", kb.Enter)
	m.await(texts("#rows a") + `.startsWith("Trail shoe")`)

	t.Log("a product has its history and the parts of its score, and can be blocked and let back")
	m.do(chromedp.Navigate(s.url))
	m.press("#rows a", kb.Enter)
	m.sees("#parts :is(tbody tr:first-child, tfoot) td", "30", "3.00", "", "3.02")
	m.await(`document.activeElement.id === "product-name" && document.querySelector("#chart svg").ariaLabel.endsWith("best 1, worst 2, last 1.")`)
	m.sees("#parts tbody th", "Views", "Likes", "Orders", "Cart", "Order value", "From the day before")
	m.press("#history summary", kb.Enter)
	m.sees("#history tbody tr:nth-child(-n+3) td:nth-child(2)", "#1", "#2", "–")
	m.photograph("product")
	m.press("#block", kb.Enter)
	m.seesBoard(formula, markup, unnamed)
	m.sees("#product-tags .warn", "Blocked")
	m.do(chromedp.KeyEvent(kb.Escape))
	m.press("#blocks-open", kb.Enter)
	m.press("#blocks li button", kb.Enter)
	m.sees("#blocks strong", "Nothing is blocked")
	m.do(chromedp.KeyEvent(kb.Escape))
	m.seesBoard(shoe, formula, markup, unnamed)

	t.Log("a spreadsheet gets a formula as text")
	downloads := t.TempDir()
	_, err := chromedp.CallBrowser(m.tab, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	must(t, err)
	m.press("#csv", kb.Enter)
	testenv.Eventually(t, "the file is saved", func() bool {
		file, _ := os.ReadFile(filepath.Join(downloads, "daily-"+s.day(0)+"-by-score.csv"))
		return strings.Contains(string(file), "\n2,3,'=1+1,,,1,2.54,25,")
	})

	t.Log("other weights show beside the present order, and only numbers reach the command")
	m.do(chromedp.Navigate(s.url + "/?panel=weights&weights=like=1%3Breboot,view=0.05"))
	m.sees("#command", "shelfrank weights set view=0.05")
	m.press(`[type="range"][aria-label="Order"]`, kb.End)
	m.sees("#command", "shelfrank weights set view=0.05 order=10")
	m.seesBoard(unnamed, shoe, formula, markup)
	m.sees("td.present", shoe, formula, markup, unnamed)
	m.sees("td.move", "up 3", "down 1", "down 1", "down 1")
	m.photograph("weights")
	m.press(`[type="range"][aria-label="Cart"]`, kb.End)
	m.sees("#command", "shelfrank weights set view=0.05 order=10 cart=2")

	t.Log("a phone, on a shop that is closed without a key")
	read := s.Run("keys", "create", "--scope", "read")
	closed := s.ReadyAPI("--require-key")
	m.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile), chromedp.Navigate(closed.URL))
	m.press("#state button", kb.Enter)
	m.enterKey(read)
	m.sees("td.value", "3.02", "2.54", "2.00", "0.72")
	m.await(`document.documentElement.scrollWidth === 360`)
	m.photograph("phone")
	m.press("#weights-open", kb.Enter)
	m.sees("#key-reason", "Trying other weights needs an admin key.")
	m.do(chromedp.KeyEvent(kb.Escape))

	t.Log("a revoked key takes its figures with it")
	s.Run("keys", "revoke", strings.Split(read, "_")[1])
	m.sees("#state strong, #rows a", "This board needs a key")
	m.await(`sessionStorage.length === 0`)

	t.Log("the last board stays through an outage")
	m.press("#key-open", kb.Enter)
	m.enterKey(adminKey)
	m.seesBoard(shoe, formula, markup, unnamed)
	closed.Kill()
	m.await(texts("#notice") + `.includes("cannot be reached") && !window.ran`)
	m.seesBoard(shoe, formula, markup, unnamed)
}

func TestASalesReportInChromiumKeepsWhatShoppersCannotSee(t *testing.T) {
	s := newShop(t)
	s.post(
		event{"eventType": "PRODUCT_UPDATED", "productId": "gone", "productName": "Gone", "inStock": false},
		event{"eventType": "ORDER_CREATED", "orderId": 2, "productId": "gone", "quantity": 5},
		event{"eventType": "ORDER_CREATED", "orderId": 3, "productId": "secret", "quantity": 4},
	)
	m := merchandiser{t, browser.New(t)}
	m.do(chromedp.EmulateViewport(1400, 900), chromedp.Navigate(s.url+"/?by=units"))
	m.press("#state button", kb.Enter)
	m.enterKey(adminKey)
	m.seesBoard("Gone", "Unreleased", "Product 4")
	m.sees("#rows .warn", "Out of stock", "Hidden")
	m.photograph("report")
	m.press("#on-show", " ")
	m.seesBoard("Product 4")
	m.await(`location.search === "?by=units&include=listed"`)
	m.press(`[value="score"]`, " ")
	m.sees("#report, #rows .warn")
}
