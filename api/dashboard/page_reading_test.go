package dashboard_test

import (
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/proxy"
)

func opensOnBestSellers(m merchandiser) {
	m.opens("")
	m.seesBoard(bestSellers...)
	m.sees("h1, #headings th", "Best sellers", "Rank", "Move", "Product")
	m.sees("#rows .tag", "Filler", "Filler", "Filler", "Filler")
	m.sees("#health-open, #live", "Healthy", "Live")

	m.t.Log("the shop's words stay text")
	m.holds(`(all => all.length === 1 && all[0].naturalWidth > 0)(document.querySelectorAll("#rows img")) && !window.ran`, "true")
	m.holds(`(() => { try { document.body.innerHTML = "<b>"; } catch { return true; } })()`, "true")
	m.presses("#period-daily", kb.Enter)
	m.seesBoard(todaysBoard...)
	m.sees("td.move", "up 2", "New", "down 2", "New")
	m.picks("#category", "Hats & <caps")
	m.seesBoard(markup)
	m.sees("h1", "Top products in Hats & <caps")
}

func picksSegments(m merchandiser) {
	m.opens("")
	m.gets(`[...document.querySelectorAll("[id^=segment-]")].map(e => e.ariaLabel)`, "Market,Channel")
	m.picks("#segment-market", "market:uk")
	m.sees("#rows tr:not(:has(.tag)) a", kettle)
	m.sees("#subtitle", m.dayName(0)+" · market uk")
	m.picks("#segment-channel", "channel:web")
	m.sees("#rows tr:not(:has(.tag)) a")
	m.picks("#segment-market", "market:de")
	m.sees("#rows tr:not(:has(.tag)) a", mug)
	m.holds("location.search", "?list=best-sellers&segment=channel%3Aweb&segment=market%3Ade")

	m.t.Log("a key shows the shop's other names")
	m.opensWith(adminKey, "?period=weekly")
	m.picks("#segment-store", "store:leeds")
	m.seesBoard(kettle)
}

func switchesToEverything(m merchandiser) {
	m.opens("")
	m.presses(`[value="unblocked"]`, " ")
	m.entersKey(adminKey)
	m.seesBoard(lamp, mug, kettle, woolCap)
	m.sees("#rows .tag", "Out of stock")
	m.presses(`[value="listed"]`, " ")
	m.seesBoard(bestSellers...)

	m.t.Log("a sales report has everything unless it is asked not to")
	m.opens("?period=weekly&by=orders")
	m.seesBoard(lamp, mug, kettle)
	m.presses(`[value="listed"]`, " ")
	m.seesBoard(mug, kettle)
}

func findsAProduct(m merchandiser) {
	m.opens("")
	m.types("#search", "éMAIL"+kb.Enter)
	m.entersKey(adminKey)
	m.sees("#matches b", mug)
	m.presses("#search", kb.Enter)
	m.sees("#panel-title, #verdict strong, #parts th span:not(.swatch)", mug, "#1", "Earlier days")

	find := func(text string, matches ...string) {
		m.t.Helper()
		m.types("#search", text)
		m.sees("#search[aria-activedescendant] ~ * b", matches...)
		m.do(chromedp.KeyEvent(kb.Enter))
	}
	find("kett", kettle)
	m.sees("#verdict strong", "#2")
	m.gets(texts("#above")+`.startsWith("Just above it: `+mug+`")`, "true")
	find("lamp", lamp)
	m.sees("#verdict strong, #reasons li", "Not ranked", "It is out of stock.")
	find("4", unnamed)
	m.sees("#verdict strong, #reasons li", "#7, as a filler", "It is only here to keep the list full.", "This list needs 2 orders in 365 days, and it has 1.")
	m.presses("#period-daily", kb.Enter)
	find("unreleased", "Unreleased", "Unreleased, small")
	m.sees("#reasons li, #parts tfoot td:last-child", "The catalog hides it from shoppers.", "5.00")
	m.types("#search", "nothing like it")
	m.sees(".results", "No product has that name or id.")
	m.do(chromedp.KeyEvent(kb.Escape))
	m.sees(".results")
	m.do(chromedp.KeyEvent(kb.ArrowDown))
	m.sees(".results", "No product has that name or id.")
}

func seesFeeds(m merchandiser) {
	m.opensWith(adminKey, "")
	m.sees("#key-open", "Admin key")
	m.presses("#feeds-open", kb.Enter)
	m.sees("#feeds strong", "There are no feeds")

	db, err := pgxpool.New(m.t.Context(), m.database)
	must(m.t, err)
	defer db.Close()
	sql := func(statement string) {
		_, err := db.Exec(m.t.Context(), statement)
		must(m.t, err)
	}
	defer sql(`delete from feeds`)
	for _, name := range []string{"a-new", "b-good", "c-late", "d-broken"} {
		must(m.t, feeds.Store{Pool: db}.Add(m.t.Context(), feeds.Feed{
			Name: name, List: "best-sellers", EverySeconds: 60, To: feeds.Webhook, URL: "https://hooks.test/a-token", SecretEnv: "HOOK_SECRET",
		}))
	}
	sql(`update feeds set synced_at = now() where name = 'b-good'`)
	sql(`update feeds set synced_at = now() - interval '1 hour' where name = 'c-late'`)
	sql(`update feeds set error = '<b>refused</b>' where name = 'd-broken'`)
	m.sees("#feeds .chip", "Not sent yet", "Up to date", "Overdue", "Failing")
	m.sees("#feeds li:first-child .note", "Best sellers · every minute", "To webhook hooks.test")
	m.presses("#feeds summary", kb.Enter)
	m.sees("#feeds code", "<b>refused</b>")
	if answer := m.get("/api/v1/feeds", adminKey).Raw; strings.Contains(answer, "token") || strings.Contains(answer, "HOOK_SECRET") {
		m.t.Errorf("the feeds give a secret away: %s", answer)
	}
}

func movesThroughTime(m merchandiser) {
	const controls = "#date, #subtitle, #live"
	m.opens("?period=daily")
	m.sees(controls, m.day(0), m.dayName(0), "Live")

	m.t.Log("Back after choosing a date")
	m.picks("#date", m.day(-3))
	m.sees(controls, m.day(-3), m.dayName(-3))
	m.read("history.back()")
	m.sees(controls, m.day(0), m.dayName(0), "Live")

	m.t.Log("clicks count while no board arrives")
	m.proxy.Fail(proxy.Freeze, "/rankings")
	m.presses("#earlier", strings.Repeat(kb.Enter, 4))
	m.proxy.Mend()
	m.sees(controls, m.day(-4), m.dayName(-4))
	m.seesBoard(mug, kettle)

	m.t.Log("stepping or picking back to now is live again, and goes no further")
	m.presses("#later", strings.Repeat(kb.Enter, 6))
	m.sees(controls, m.day(0), m.dayName(0), "Live")
	m.picks("#date", m.day(-1))
	m.picks("#date", m.day(0))
	m.sees(controls, m.day(0), m.dayName(0), "Live")
	m.presses("#period-hourly", kb.Enter)
	m.presses("#earlier", kb.Enter+kb.Enter)
	m.sees("#live, #latest", "Back to the latest")
	m.presses("#later", strings.Repeat(kb.Enter, 3)) // one more, in case an hour has begun
	m.sees("#live, #latest", "Live")
}

func readsThinPeriods(m merchandiser) {
	m.opensWith(adminKey, "?period=weekly&date="+m.day(-21))
	m.seesBoard(woolCap)
	m.sees("#notices", "Only 1 of these 7 days has any data.")

	m.opens("?period=weekly&date=" + m.day(-10))
	m.sees("#board strong", "Nothing ranks in this period")
	m.opens("?period=monthly&date=2020-01-01")
	m.sees("#board strong", "There is no data for this period")

	m.t.Log("the future is not offered, and an address that names it is told so")
	m.opens("?period=monthly&date=" + m.day(0))
	m.gets(element("#month")+".options[0].value + "+element("#later")+".ariaDisabled", m.now.Format("2006-01")+"-01true")
	m.opens("?period=daily&date=" + m.day(1))
	m.sees("#board strong", "This period has not begun")
	m.holds(element("#date")+".max", m.day(0))
}

func readsExplanations(m merchandiser) {
	const rowAndParts = `tr:has([aria-current="true"]) td.value, #verdict strong, #parts td:last-child`

	m.t.Log("a past day, whose parts each round down while their sum rounds up")
	m.opensWith(adminKey, "?product=cap&date="+m.day(-20))
	m.sees(rowAndParts, "0.78", "#1", "0.70", "0.00", "0.00", "0.00", "0.08", "0.78")
	m.sees("#verdict .note, #ranks-now h3", "Top products · "+m.dayName(-20), "Right now, on the latest boards")
	m.gets(element(".rank-chart")+`.ariaLabel.endsWith("best 1, worst 1, last 1.")`, "true")

	m.t.Log("revenue")
	m.opens("?product=mug&period=weekly&by=revenue")
	m.sees(rowAndParts, "€288.00", "#3", "12", "24", "€288.00")

	m.t.Log("trending")
	m.opens("?product=a/shoe&period=trending")
	m.sees(rowAndParts, "+27%", "#1", "0.00", "3.00", "0.00", "3.00", "0.20", "+27%")
	m.gets(texts("#why > .note")+`.startsWith("Growth is (3.00 − 0.20) ÷ (0.20 + 10).")`, "true")

	m.t.Log("other weights")
	m.opens("?product=4&period=daily&panel=weights&weights=order=10")
	m.sees(rowAndParts, "10.02", "#1", "10.00", "0.00", "0.00", "0.02", "10.02")
	m.sees("#verdict .note", "Top products · "+m.dayName(0)+" · with your weights. Now it is #4.")
}

func pausesABoard(m merchandiser) {
	const figures = `tr:has([aria-current="true"]) td.value, #verdict strong, #parts tfoot td:last-child, #history tbody tr:first-child td`
	m.opensWith(adminKey, "?period=daily")
	m.presses("#live", kb.Enter)
	m.sees("#live", "Paused")
	var orders, cancels []event
	for range 4 {
		order := m.order("4", 0, event{})
		orders, cancels = append(orders, order), append(cancels, event{"eventType": "ORDER_CANCELLED", "orderId": order["orderId"]})
	}
	book := func(events []event, ordersThen int64) {
		m.post(events...)
		testenv.Eventually(m.t, "they are booked", func() bool {
			return m.get("/api/v1/rankings", adminKey).Get(`data.content.#(productId=="4").breakdown.orders`).Int() == ordersThen
		})
	}
	book(orders, 5)
	defer book(cancels, 1)

	m.presses("#row-4", kb.Enter)
	m.presses("#history summary", kb.Enter)
	m.waitsThroughRefreshes(11)
	m.sees(figures, "0.72", "#4", "0.72", "#4", "0.72")
	file := m.saves("#csv", "daily_"+m.day(0)+"_by-score_ranks-1-to-4.csv")
	m.expect("the row in the file", file[4], "4,4,,,,,0.72,0,0,1,3,99,0,EUR,,true,false,0")

	m.t.Log("going on moves the row, and leaves the focus on it")
	m.proxy.Fail(proxy.Freeze, "/rankings")
	m.presses("#live", kb.Enter)
	m.presses("#row-4", "")
	m.read(`document.activeElement.addEventListener("blur", () => window.blurred = true)`)
	m.proxy.Mend()
	m.sees(figures, "3.52", "#1", "3.52", "#1", "3.52")
	m.holds(`document.activeElement.id + window.blurred`, "row-4undefined")
}

func savesFiles(m merchandiser) {
	days := m.day(-7) + "-to-" + m.day(-1)
	m.opensWith(adminKey, "?period=weekly&by=revenue&segment=market:de")
	m.seesBoard(mug)
	file := m.saves("#export", "weekly_"+days+"_by-revenue_market-de_everything-that-sold_every-product.csv")
	m.expect("the export", strings.Join(file, "\n"),
		"rank,productId,rankedByRevenue,productName,brandName,price,previousRank,views,likes,orders,units,revenue,carriedOver,currency,url,inStock,hidden,cart\n"+
			"1,mug,288,"+mug+",Potter,12,,0,0,12,24,288,0,EUR,,true,false,0")
	m.saves("#csv", "weekly_"+days+"_by-revenue_market-de_everything-that-sold_ranks-1-to-1.csv")

	m.t.Log("a spreadsheet gets a formula as text")
	m.opens("?category=Shoes")
	m.seesBoard(shoe, formula)
	m.expect("the row", m.saves("#csv", "best-sellers_"+m.day(0)+"_shoes_ranks-1-to-2.csv")[2], "2,3,'=1+1,,,,EUR,,true,false,true")
}

func makesMistakes(m merchandiser) {
	m.opensWith(adminKey, "")
	for query, want := range map[string]string{
		"?date=soon":                     "This cannot be shown|The date in this address cannot be used.",
		"?from=2020-01-01&to=2022-01-01": "This cannot be shown|The last day must come after the first, and at most 366 days can be shown at once.",
		"?hour=2020010110":               "This cannot be shown|Figures by the hour are kept for 7 days, and that hour is not among them.",
		"?period=yearly":                 "This cannot be shown|This address asks for something that shelfrank does not have.",
		"?list=none":                     "There is no such list|It does not exist, or it is only shown with a key.",
	} {
		m.opens(query)
		m.sees("#board .placeholder :is(strong, .note)", want)
	}
	m.presses("#board .placeholder button", kb.Enter)
	m.seesBoard(bestSellers...)
}
