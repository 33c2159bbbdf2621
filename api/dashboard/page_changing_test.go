package dashboard_test

import (
	"fmt"
	"net/http"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/shelfrank/shelfrank/internal/testenv/proxy"
)

func editsAList(m merchandiser) {
	defer m.change(http.MethodDelete, "/lists/best-sellers", "")
	m.opensWith(adminKey, "")
	m.presses("#live", kb.Enter)
	m.sees("#live", "Paused")
	m.presses("#edit-open", kb.Enter)
	m.sees("#comparison", "The saved list's top 10 caught 75.7% of 37 orders.")
	m.sees("#catch-rates tr:last-child :is(th, .number)", "The best possible", "100.0%")

	m.t.Log("a wrong entry is named, and cannot be saved")
	m.types("#field-weight-order", "0")
	m.sees("#draft-state", "Give at least one weight above 0.")
	m.types("#field-weight-order", "1001")
	m.sees("#draft-state", "Order: Enter a number from 0 to 1,000, with up to 4 decimals.")
	m.holds(element("#save")+".ariaDisabled", "true")
	m.presses("#discard", kb.Enter)

	m.t.Log("a change is tested before it is saved")
	m.types("#field-launchedWithin", "1")
	m.sees("#comparison", "Your change would have caught 28 fewer orders than the saved list, out of 37.")
	m.holds(`document.querySelectorAll("#backtest-chart path").length`, "3")
	m.types("#field-launchedWithin", "0")
	m.types("#field-minOrders", "10")
	m.picks("#field-halfLife", "7")
	recipe := func() string {
		return m.get("/api/v1/lists/best-sellers/recipe", adminKey).Get("data.[minOrders,halfLife,cacheSeconds]").Raw
	}
	m.expect("the recipe", recipe(), `[2,"auto",60]`)

	m.t.Log("saving keeps what a colleague has changed meanwhile")
	m.change(http.MethodPut, "/lists/best-sellers", `{"cacheSeconds":120}`)
	m.presses("#save", kb.Enter)
	m.isTold("Best sellers is saved. Your pages follow within 2 minutes.")
	m.expect("the recipe", recipe(), `[10,7,120]`)
	m.sees("#draft-state, #save", "This is the saved list.", "Save list")

	m.t.Log("saving does not wait for a backtest, and pages keep the list for the old cache time")
	m.proxy.Fail(proxy.Freeze, "/backtest")
	m.types("#field-minOrders", "11")
	m.types("#field-cacheSeconds", "150")
	m.presses("#save", kb.Enter)
	m.isTold("Best sellers is saved. Your pages follow within 150 seconds.")
	m.holds(texts("#save"), "Save list")
	m.types("#field-cacheSeconds", "5")
	m.presses("#save", kb.Enter)
	m.holds(texts("#draft-state, #save, #message"), "This is the saved list.|Save list|Best sellers is saved. Your pages follow within 150 seconds.")
	m.proxy.Mend()

	m.t.Log("the board, which was paused, shows the change")
	m.do(chromedp.KeyEvent(kb.Escape))
	m.sees("#rows tr:not(:has(.tag)) a", mug)
}

func doubleClicks(m merchandiser) {
	m.opensWith(adminKey, "?period=daily&product=3")
	m.sees("#verdict strong, #history summary", "#3", "Show as a table")
	m.holds("clock.idle()", "true") // so nothing arrives that could move the button
	click := m.aimsAt("#block")
	m.proxy.Fail(proxy.HoldAnswer, "^PUT")
	click(1)
	click(2)
	m.holds(texts(`#block[aria-busy="true"]`), "Saving…")
	m.do(chromedp.KeyEvent(kb.Enter))
	m.proxy.Mend()
	m.isTold(formula + " is blocked from every list and board.")
	m.seesBoard(shoe, markup, unnamed)

	m.t.Log("a slow second click comes when the button stands for the opposite")
	m.sees(`#block[aria-busy="false"]`, "Let back this product")
	m.aimsAt("#block")(2)
	m.waitsThroughRefreshes(1)
	m.expect("changes", m.proxy.Count("^(PUT|DELETE)"), 1)

	m.t.Log("in a long list, no other row slides under the pointer")
	for i := range 20 {
		m.change(http.MethodPut, fmt.Sprintf("/blocks/postage-%d", i), "")
	}
	m.change(http.MethodDelete, "/blocks/3", "")
	m.presses("#blocks-open", kb.Enter)
	click = m.aimsAt("#block-postage-10")
	click(1)
	m.isTold("Product postage-10 is no longer blocked.")
	m.sees(`#block-postage-10[aria-busy="false"]`, "Block again")
	click(2)
	m.waitsThroughRefreshes(1)
	m.hasFocusOn("block-postage-10")
	m.expect("changes", m.proxy.Count("^(PUT|DELETE)"), 2)
	m.expect("blocks", m.get("/api/v1/blocks", adminKey).Get("data.content.#").Int(), int64(19))
}

func blocksAVariant(m merchandiser) {
	m.opensWith(adminKey, "?period=daily&product=small")
	m.sees("#variant, #verdict strong, #block", "This is a variant of Trail shoe, and is ranked as part of it.", "#1", "Block Trail shoe, with all its variants")
	m.presses("#block", kb.Enter)
	m.isTold("Trail shoe is blocked from every list and board.")
	m.seesBoard(markup, formula, unnamed)
	m.sees("#reasons li", "It is blocked.")
	m.change(http.MethodDelete, "/blocks/a%2Fshoe", "")

	m.t.Log("a variant that was blocked by its id")
	m.change(http.MethodPut, "/blocks/small", "")
	m.presses("#blocks-open", kb.Enter)
	m.sees("li:has(#block-small) .note:last-child", "A variant of Trail shoe. Its sales still count for that.")
	m.presses("#block-small", kb.Enter)
	m.isTold("Trail shoe, small is no longer blocked. It is ranked as part of Trail shoe, which is not changed.")
}

func triesWeights(m merchandiser) {
	m.opensWith(adminKey, "?period=daily&panel=weights")
	m.presses(`[type="range"][aria-label="Order"]`, kb.End)
	m.sees("#command", "shelfrank weights set order=5")
	m.seesBoard(unnamed, shoe, markup, formula)
	m.sees("td.move", "up 3", "down 1", "down 1", "down 1")

	m.types("#field-carryOver", "2")
	m.sees("#weights .error:not(:empty), #command, #copy", "Enter a number from 0 to 1, with up to 4 decimals.")
	m.seesBoard(todaysBoard...)
	m.types("#field-carryOver", "0.50")
	m.sees("#weights .error:not(:empty), #command", "shelfrank weights set order=5 carryOver=0.5")

	m.t.Log("only numbers reach the command")
	m.opens("?panel=weights&weights=like=1%3Breboot,view=0.05")
	m.sees("#weights .error:not(:empty), #command", "Enter a number from 0 to 1,000, with up to 4 decimals.")
	m.opens("?panel=weights&weights=reboot%3B=1,view=0.05")
	m.sees("#command", "shelfrank weights set view=0.05")
}
