package dashboard_test

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/proxy"
)

func usesKeys(m merchandiser) {
	read := m.Run("keys", "create", "--scope", "read")
	m.proxy = proxy.NewFaulty(m.t, m.ReadyAPI("--require-key").URL)
	m.opens("?period=daily&by=revenue")
	m.presses("#board .placeholder button", kb.Enter)
	m.entersKey("wrong")
	m.sees("#key-error", "That key is not one of this shop's. Check that you copied all of it.")
	m.entersKey(read)
	m.sees("td.value", "€99.00")
	m.holds(fmt.Sprintf(`!localStorage.length && ![location.href, ...performance.getEntries().map(e => e.name)].join().includes(%q)`, read), "true")
	m.presses("#health-open", kb.Enter)
	m.gets(element("#temporal")+".href", temporalUI)
	m.presses("#weights-open", kb.Enter)
	m.sees("#key-reason", "Trying other weights needs an admin key.")
	m.do(chromedp.KeyEvent(kb.Escape))

	m.t.Log("a click that comes before the tab's key is confirmed does not ask for it again")
	m.proxy.Fail(proxy.Freeze, "/v1/key")
	m.opens("?period=daily")
	m.presses(`[value="revenue"]`, " ")
	m.proxy.Mend()
	m.sees("td.value, #key-title", "€99.00")

	m.t.Log("a revoked key takes its figures with it")
	m.Run("keys", "revoke", read)
	m.gets("sessionStorage.length", "0")
	m.sees("#board strong, #rows a", "This needs a key")
}

// misplaced lists what is wider than the screen or than its cell, and the controls that something else covers once they have the focus.
const misplaced = `[
	...document.documentElement.scrollWidth > 320 ? ["the page"] : [],
	...[...document.querySelectorAll("td, tbody th, .tiles div, .toggle label")].filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent),
	...[...document.querySelectorAll("#page :is(button, input, select, a)")].filter(e => e.checkVisibility()).filter(e => {
		e.focus();
		const { x, y, width, height } = e.getBoundingClientRect();
		return !e.contains(document.elementFromPoint(x + width / 2, y + height / 2));
	}).map(e => e.id || e.ariaLabel || e.textContent),
]`

func usesAPhone(m merchandiser) {
	m.do(chromedp.EmulateViewport(320, 640, chromedp.EmulateMobile))
	m.opensWith(adminKey, "?from="+m.day(-21)+"&to="+m.day(0)+"&by=revenue")
	m.sees("#rows tr:first-child td.value", "€39,811.22")
	m.holds(misplaced, "")
	m.presses("#row-cap", kb.Enter)
	m.sees("#verdict strong", "#1")
	m.holds(misplaced, "")

	inSight := func(selectors ...string) {
		m.t.Helper()
		for _, selector := range selectors {
			m.gets(`(e => (r => e.contains(document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2)))(e.getBoundingClientRect()))(`+element(selector)+`)`, "true")
		}
	}
	m.opens("?period=daily")
	m.presses("#weights-open", kb.Enter)
	m.presses(`[type="range"][aria-label="Carry-over"]`, kb.End)
	inSight(`[aria-label="Carry-over"]`, "#rows tr:first-child", "#rows tr:nth-child(2)")
	m.holds(misplaced, "")
	m.opens("?panel=edit")
	m.presses(`[type="range"][aria-label="Like"]`, kb.End)
	inSight(`[aria-label="Like"]`, "#comparison", "#backtest-chart", "#save")
	m.holds(misplaced, "")
}

func usesTheKeyboard(m merchandiser) {
	m.opensWith(adminKey, "")
	m.presses("#row-kettle", kb.Enter)
	m.hasFocusOn("panel-title")
	m.presses("#block", "")
	m.waitsThroughRefreshes(11)
	m.hasFocusOn("block")
	m.do(chromedp.KeyEvent(kb.Escape))
	m.hasFocusOn("row-kettle")

	for _, opener := range []string{"edit-open", "feeds-open", "blocks-open", "health-open"} {
		m.presses("#"+opener, kb.Enter)
		m.hasFocusOn("panel-title")
		m.do(chromedp.KeyEvent(kb.Escape))
		m.hasFocusOn(opener)
	}

	m.t.Log("a button that is switched off keeps the focus, and one that goes away hands it to the heading")
	m.presses("#earlier", kb.Enter)
	m.presses("#later", kb.Enter)
	m.sees("#live", "Live")
	m.hasFocusOn("later")
	m.presses("#earlier", kb.Enter)
	m.presses("#latest", kb.Enter)
	m.hasFocusOn("title")
}

func readsShopTime(m merchandiser) {
	m.change(http.MethodPut, "/blocks/gift-card", "")
	at := m.get("/api/v1/blocks", adminKey).Get("data.content.0.blockedAt").Time().In(m.now.Location())
	m.opensWith(adminKey, "?period=hourly&panel=blocks&hour="+m.now.Add(-time.Hour).UTC().Format(time.RFC3339))
	hour := m.now.Add(-time.Hour)
	m.sees("#subtitle", hour.Format("Jan 2, 2006, 15:00 shop time"))
	m.gets(element("#hour")+".selectedOptions[0].text", hour.Format("Jan 2, 15:00"))
	m.gets(texts("li:has(#block-gift-card) .note")+`.split(" · ")[0]`, at.Format("Jan 2, 2006, 15:04 shop time"))
}

func reloadsOften(m merchandiser) {
	m.opens("")
	m.seesBoard(bestSellers...)
	files := strings.Fields(m.read(`performance.getEntriesByType("resource").map(e => e.name).filter(name => name.includes("/dashboard/")).join(" ")`))
	if len(files) < 25 {
		m.t.Fatalf("25 loads of these files would not reach the limit of 600: %v", files)
	}
	// The browser would ask for the same files, and take far longer.
	for range 23 {
		for _, file := range files {
			m.expect(file, testenv.Send(m.t, http.MethodHead, file, "", "").Status, http.StatusOK)
		}
	}
	m.opens("")
	m.seesBoard(bestSellers...)
}

func worksThroughNginx(m merchandiser) {
	m.do(chromedp.Navigate(proxy.Nginx(m.t, m.proxy.URL, "/shelfrank") + "/"))
	m.presses("#key-open", kb.Enter)
	m.entersKey(adminKey)
	m.sees("#key-open", "Admin key")
	m.presses("#row-kettle", kb.Enter)
	m.presses("#block", kb.Enter)
	m.isTold("Kettle is blocked from every list and board.")
	m.sees("#block", "Let back this product")
	m.presses("#block", kb.Enter)
	m.isTold("Kettle is no longer blocked.")
	m.seesBoard(bestSellers...)
	m.saves("#export", "best-sellers_"+m.day(0)+"_every-product.csv")
	m.holds("location.pathname", "/shelfrank/")

	m.t.Log("nginx's own error page is no answer")
	m.proxy.Fail(proxy.Offline, "")
	m.sees(connectionState, disconnected...)
	m.proxy.Mend()
	m.sees(connectionState, connected...)
}
