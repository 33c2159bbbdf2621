package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"

	"github.com/chromedp/chromedp/kb"

	"github.com/shelfrank/shelfrank/internal/testenv/proxy"
)

const (
	connectionState = "#health-open, #banner p, #live, #notices p"
	notAnswering    = "shelfrank is not answering, so what you see may be out of date. The page keeps trying."
)

var (
	connected    = []string{"Healthy", "Live"}
	disconnected = []string{"Not connected", notAnswering, "Not updating"}
)

func outlastsAFreeze(m merchandiser) {
	m.opensWith(adminKey, "?product=mug")
	m.sees(connectionState, connected...)
	m.sees("#verdict strong", "#1")
	m.holds("clock.idle()", "true")
	m.proxy.Fail(proxy.Freeze, "")
	m.waitsSeconds(9)
	m.holds(texts(connectionState), strings.Join(disconnected, "|"))
	m.seesBoard(bestSellers...)
	m.presses("#block", kb.Enter)
	m.isTold("shelfrank is not answering. Nothing was changed.")
	m.proxy.Mend()
	m.sees(connectionState, connected...)

	m.t.Log("only the board hangs")
	m.holds("clock.idle()", "true")
	m.proxy.Fail(proxy.Freeze, "/lists/")
	m.waitFor(texts("#live, #notices p"), "Not updating|shelfrank is slow to answer. These are the last figures that arrived.", func() { m.waitsSeconds(1) })
	m.proxy.Mend()
	m.sees(connectionState, connected...)
}

func outlastsAProxy(m merchandiser) {
	m.proxy.Fail(proxy.NotFound, "/api/")
	m.opens("")
	m.sees("#banner p, #board strong", notAnswering, "Waiting for shelfrank")
	m.proxy.Mend()
	m.seesBoard(bestSellers...)

	for _, fault := range []proxy.Fault{proxy.NotFound, proxy.Offline, proxy.BadGateway} {
		m.proxy.Fail(fault, "")
		m.sees(connectionState, disconnected...)
		m.seesBoard(bestSellers...)
		m.proxy.Mend()
		m.sees(connectionState, connected...)
	}

	m.t.Log("a 404 for the board alone")
	m.proxy.Fail(proxy.NotFound, "/lists/")
	m.sees(connectionState, "Healthy", "Not updating", "shelfrank is not answering. These are the last figures that arrived.")
	m.proxy.Mend()
	m.sees(connectionState, connected...)
}

func isToldOfOldFigures(m merchandiser) {
	api, err := url.Parse(m.url)
	must(m.t, err)
	var stale atomic.Bool
	forward := httputil.NewSingleHostReverseProxy(api)
	forward.ModifyResponse = func(answer *http.Response) error {
		if stale.Load() {
			answer.Header.Set("Shelfrank-Stale-Seconds", "600")
		}
		return nil
	}
	replica := httptest.NewServer(forward)
	m.t.Cleanup(replica.Close)
	m.proxy = proxy.NewFaulty(m.t, replica.URL)

	m.t.Log("a replica falls back on its last answer")
	m.opensWith(adminKey, "?product=mug")
	m.sees("#live, #ranks-now h3", "Live", "Right now, on the latest boards")
	stale.Store(true)
	m.sees("#live, #notices p, #ranks-now h3", "Not updating", "shelfrank cannot work out newer figures right now. These are the last figures that arrived.")
	stale.Store(false)
	m.sees("#live, #notices p, #ranks-now h3", "Live", "Right now, on the latest boards")

	m.t.Log("one market's ranks do not stand in for another's")
	m.proxy.Fail(proxy.Freeze, "/products/mug|/lists/")
	m.picks("#segment-market", "market:uk")
	m.holds(texts("#panel-title, #ranks-now h3"), mug)
	m.waitFor(texts("#board .skeleton, #rows a"), "Loading", func() { m.waitsSeconds(1) })
	m.proxy.Mend()
}

func pausesInAnOutage(m merchandiser) {
	m.opens("")
	m.sees(connectionState, connected...)
	m.proxy.Fail(proxy.Offline, "")
	m.sees(connectionState, disconnected...)
	m.presses("#live", kb.Enter)
	m.proxy.Mend()
	m.sees(connectionState, "Healthy", "Paused")
	m.presses("#live", kb.Enter)
	m.sees(connectionState, connected...)
}

func outlastsPostgres(m merchandiser) {
	m.opensWith(m.Run("keys", "create", "--scope", "admin"), "")
	m.sees("#key-open, th.value", "Admin key", "Score")

	address, err := url.Parse(m.database)
	must(m.t, err)
	name, server := address.Path[1:], connect(m.t, os.Getenv("SHELFRANK_TEST_DATABASE_URL"))
	sql := func(statement string) {
		_, err := server.Exec(m.t.Context(), statement)
		must(m.t, err)
	}
	sql(`alter database ` + name + ` allow_connections false`)
	sql(`select pg_terminate_backend(pid) from pg_stat_activity where datname = '` + name + `'`)
	m.sees("#health-open, #key-open, th.value", "Database down", "Key not checked")
	m.gets(texts("#banner p")+`.replace(/\d+ \w+ old/, "… old")`,
		"shelfrank cannot reach its database. The figures are … old. Your key cannot be checked meanwhile, so you see only what is public.")
	m.seesBoard(bestSellers...)

	sql(`alter database ` + name + ` allow_connections true`)
	m.sees("#banner p, #key-open, th.value", "Admin key", "Score")
}
