package dashboard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/api/dashboard"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestTheRoutesBehindThePage(t *testing.T) {
	s := newShop(t)
	read, ingest := s.Run("keys", "create", "--scope", "read", "--name", "report"), s.Run("keys", "create", "--scope", "ingest")
	testenv.Eventually(t, "the keys work", func() bool { return s.get("/api/v1/key", ingest).Get("data.scope").Str == "ingest" })
	const shoe = "/api/v1/products/a%2Fshoe/history"
	span := func(days int) string { return "?from=" + s.day(1-days) + "&to=" + s.day(0) }
	hour := func(ago time.Duration) string { return "&hour=" + time.Now().Add(-ago).UTC().Format(time.RFC3339) }

	for _, c := range []struct{ path, key, pick, want string }{
		{"/api/v1/key", "", "data", `{"name":null,"scope":null}`},
		{"/api/v1/key", read, "data", `{"name":"report","scope":"read"}`},
		{"/api/v1/key", "wrong", "meta.errorCode", `"UNAUTHORIZED"`},

		{"/api/v1/groups", "", "data.[categories.#,categories.1,categories.2,brands.#,brands.1]", `[3,"Shoes","Shoes \u003e Trail",2,"Acme"]`},
		{"/api/v1/groups?page=1", "", "meta.errorCode", `"BAD_REQUEST"`},

		{shoe, "", "data.content.#.rank", `[null,null,null,null,null,null,null,null,null,null,null,null,2,1]`},
		{shoe, "", "data.[content.0.to,content.13.to]", fmt.Sprintf(`[%q,%q]`, s.day(-13), s.day(0))},
		{shoe, "", "data.[content.#.score,breakdown]", `[[]]`},
		{shoe, ingest, "data.[content.#.score,breakdown]", `[[]]`},
		{shoe, read, "data.[content.#.score,breakdown.views,breakdown.carriedOver]", `[[0.2,3.02],30,0.02]`},
		{shoe + "?brand=Acme", "", "data.content.12.rank", `1`},
		{shoe + "?period=weekly&date=" + s.day(7), "", "data.[content.#,content.6.rank]", `[8,1]`},
		{shoe + "?by=units", "", "meta.errorCode", `"UNAUTHORIZED"`},
		{shoe + span(2), "", "meta.errorCode", `"UNAUTHORIZED"`},
		{shoe + span(183), read, "data.content.#", `2`},
		{shoe + span(184), read, "data.content.#", `1`},
		{shoe + "?period=hourly", "", "data.content.#", `24`},
		{shoe + "?period=trending" + hour(60*time.Hour), "", "data.content.#", `3`},
		{shoe + "?date=soon", "", "meta.errorCode", `"BAD_REQUEST"`},
		{"/api/v1/products/4/history?by=revenue", read, "data.content.13.[rank,score]", `[1,99]`},
		{"/api/v1/products/small/history", "", "data.content.13.rank", `1`},
		{"/api/v1/products/secret/history", "", "meta.errorCode", `"NOT_FOUND"`},
		{"/api/v1/products/secret-small/history", "", "meta.errorCode", `"NOT_FOUND"`},
		{"/api/v1/products/secret/history", read, "data.content.13.rank", `null`},
		{"/api/v1/products/unknown/history", read, "meta.errorCode", `"NOT_FOUND"`},

		{"/api/v1/status", "", "data.@keys", `["today","hour","timezone","currency","healthy","boards","data"]`},
		{"/api/v1/status", "", "data.data", fmt.Sprintf(`{"from":%q,"to":%[1]q}`, s.day(-1))},
		{"/api/v1/status", read, "data.[data.to,boards.2.to]", fmt.Sprintf(`[%q,%q]`, s.day(0), s.day(-1))},
		{"/api/v1/feeds", read, "meta.errorCode", `"FORBIDDEN"`},
		{"/api/v1/feeds", adminKey, "data.content", `[]`},
		{"/api/v1/status", "", "data.[today,currency,boards.#(ageSeconds<600)#.period|@reverse|0,boards.2.ageSeconds]", fmt.Sprintf(`[%q,"EUR","DAILY",null]`, s.day(0))},
		{"/api/v1/status", read, "data.[lag,temporalUiUrl]", fmt.Sprintf(`[0,%q]`, temporalUI)},
		{"/dashboard/..%2Fdashboard.go", "", "meta.errorCode", `"NOT_FOUND"`},
	} {
		if answer := s.get(c.path, c.key); answer.Get(c.pick).Raw != c.want {
			t.Errorf("%s: %s is %s, want %s\n%s", c.path, c.pick, answer.Get(c.pick).Raw, c.want, answer.Raw)
		}
	}

	t.Log("groups follow the catalog")
	s.post(event{"eventType": "PRODUCT_UPDATED", "productId": "secret", "hidden": false})
	testenv.Eventually(t, "the brand is listed", func() bool { return strings.Contains(s.get("/api/v1/groups", "").Raw, "Secret") })

	t.Log("the lag grows without a consumer")
	s.consumer.Kill()
	s.view("3", 7, 0)
	testenv.Eventually(t, "the lag shows", func() bool { return s.get("/api/v1/status", read).Get("data.lag").Int() == 7 })
}

func TestALinkThatIsNoWebAddressIsRefused(t *testing.T) {
	if _, err := dashboard.New(nil, health.Checker{}, dashboard.Settings{TemporalUIURL: "javascript:alert(1)"}); err == nil {
		t.Error("the link was accepted")
	}
}
