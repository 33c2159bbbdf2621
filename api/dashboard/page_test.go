package dashboard_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/browser"
)

// The names of the shop's products.
const (
	shoe, formula, unnamed = "Trail shoe", "=1+1", "Product 4"
	mug, kettle, lamp      = "Émail mug", "Kettle", "Lamp"
	woolCap                = "Wool cap"
)

var (
	bestSellers = []string{mug, kettle, woolCap, shoe, markup, formula, unnamed}
	todaysBoard = []string{shoe, markup, formula, unnamed}
)

// addHistory gives the shop its best sellers. From 5 days ago to 2 days ago, the sold-out lamp had 4 orders a day, the mug 3
// in Germany, and the kettle 2 in the British app. The cap had one 21 days ago and one 20 days ago.
func (s *shop) addHistory() {
	events := []event{
		product("mug", mug, event{"brandName": "Potter", "price": 12}), product("kettle", kettle, event{}), product("cap", woolCap, event{}),
		product("lamp", lamp, event{"inStock": false}),
		s.order("cap", -21, event{"finalAmount": 39809.72}), s.order("cap", -20, event{"finalAmount": 1.5}),
	}
	for day := -5; day <= -2; day++ {
		for i := range 4 {
			events = append(events, s.order("lamp", day, event{"finalAmount": 30}))
			if i < 3 {
				events = append(events, s.order("mug", day, event{"quantity": 2, "finalAmount": 24, "segment": event{"market": "de", "channel": "web"}}))
			}
			if i < 2 {
				events = append(events, s.order("kettle", day, event{"finalAmount": 50, "segment": event{"market": "uk", "channel": "app", "store": "leeds"}}))
			}
		}
	}
	s.post(events...)
	testenv.Eventually(s.t, "the history is booked", func() bool {
		return s.get("/api/v1/lists/best-sellers", adminKey).Get("data.content.[0.productName,1.productName,2.productName,#.breakdown.ordersInYear]").Raw ==
			fmt.Sprintf(`[%q,%q,%q,[12,8,2]]`, mug, kettle, woolCap) &&
			s.get("/api/v1/products/lamp/explanation?list=best-sellers", adminKey).Get("data.[reasons,breakdown.ordersInYear]").Raw == `[["OUT_OF_STOCK"],16]`
	})
}

// The cases share one shop and one browser, and run in turn. Each leaves the rankings as it found them.
func TestThePageInChromium(t *testing.T) {
	s := newShop(t, "SHELFRANK_KEY_TTL=1s")
	s.addHistory()
	// A browser may be used for only some minutes, which all the cases together could pass on a loaded machine.
	shared, started := browser.New(t), time.Now()
	chromium := func() context.Context {
		if time.Since(started) > 2*time.Minute {
			shared, started = browser.New(t), time.Now()
		}
		return shared
	}
	for _, c := range []struct {
		name string
		run  func(merchandiser)
	}{
		{"it opens on the best sellers", opensOnBestSellers},
		{"markets and channels", picksSegments},
		{"what shoppers see, and everything that sold", switchesToEverything},
		{"a product is found and explained", findsAProduct},
		{"a list is edited beside its backtest", editsAList},
		{"feeds", seesFeeds},
		{"keys", usesKeys},
		{"the controls match the board", movesThroughTime},
		{"periods with little or no data", readsThinPeriods},
		{"the panel explains its row", readsExplanations},
		{"a paused board, its panel and its file agree", pausesABoard},
		{"files", savesFiles},
		{"a double click makes one change", doubleClicks},
		{"a variant", blocksAVariant},
		{"a weight out of range", triesWeights},
		{"a phone", usesAPhone},
		{"the keyboard", usesTheKeyboard},
		{"shop time", readsShopTime},
		{"errors in plain words", makesMistakes},
		{"25 page loads in a minute", reloadsOften},
		{"through nginx", worksThroughNginx},
		{"the API freezes", outlastsAFreeze},
		{"a proxy answers 404 or drops connections", outlastsAProxy},
		{"old figures are not shown as current", isToldOfOldFigures},
		{"a pause during an outage", pausesInAnOutage},
		{"PostgreSQL is away", outlastsPostgres},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(newMerchandiser(chromium(), t, s)) })
	}
	t.Run("an empty shop, an import and the first nightly build", func(t *testing.T) {
		empty, trigger := newShopWithWorker(t)
		startsAShop(newMerchandiser(chromium(), t, empty), trigger)
	})
}
