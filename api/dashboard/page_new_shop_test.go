package dashboard_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/tidwall/gjson"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/schedules"
	"github.com/shelfrank/shelfrank/workflows"
)

const ordersOf2011 = `orderId,productId,quantity,finalAmount,occurredAt
1,teapot,1,10,2011-01-04T10:00:00
2,teapot,1,10,2011-12-08T10:00:00
3,bunting,1,4,2011-12-09T10:00:00
4,teapot,1,10,2011-12-09T11:00:00
`

// newShopWithWorker returns an empty shop, and a function that runs one of its schedules.
func newShopWithWorker(t *testing.T) (_ *shop, trigger func(schedule string)) {
	names, temporal := workflows.Namespace(testenv.Namespace(t)), testenv.Temporal(t)
	handle := func(id string) client.ScheduleHandle {
		return temporal.ScheduleClient().GetHandle(t.Context(), names.Name(id))
	}
	t.Cleanup(func() {
		for _, schedule := range schedules.All {
			_ = handle(schedule.ID).Delete(context.Background()) // a test that fails early has made none
		}
	})
	s := newEmptyShop(t, "SHELFRANK_NAMESPACE="+string(names), "SHELFRANK_TEMPORAL_ADDRESS="+testenv.TemporalAddress(t))
	s.Start("worker")
	return s, func(id string) {
		testenv.Eventually(t, "the worker has made "+id, func() bool { return handle(id).Trigger(t.Context(), client.ScheduleTriggerOptions{}) == nil })
	}
}

func startsAShop(m merchandiser, trigger func(schedule string)) {
	const (
		advice          = "#board .placeholder :is(strong, .note, b, button)"
		teapot, bunting = "Product teapot", "Product bunting"
	)
	m.opens("")
	m.sees(advice, "Nothing to rank yet", "An engineer can bring your data in either way. This page then fills by itself.", "Import past orders", "Send events as they happen")

	m.t.Log("the command on the page imports a file, and the page notices")
	m.sees("#board li:first-child code", "shelfrank import events orders.csv --type ORDER_CREATED")
	file := filepath.Join(m.t.TempDir(), "orders.csv")
	must(m.t, os.WriteFile(file, []byte(ordersOf2011), 0o600))
	m.Run("import", "events", file, "--type", "ORDER_CREATED")
	m.sees(advice, "Lists count the last 365 days, and those have no data", "Your data runs from Jan 4, 2011 to Dec 9, 2011.", "Show December 2011")
	m.presses("#board .placeholder button", kb.Enter)
	m.seesBoard(teapot, bunting)
	m.sees("#subtitle, #notices", "December 2011", "Only 2 of these 31 days have any data.")

	m.t.Log("with a key, the click leads to all of it")
	m.opensWith(adminKey, "")
	m.sees("#board .placeholder button", "Show those days")
	m.presses("#board .placeholder button", kb.Enter)
	m.sees("#from, #to, td.value", "2011-01-04", "2011-12-09", "2.13", "0.71")

	m.t.Log("the first nightly builds do not put empty boards in front of it")
	trigger("weekly-ranking")
	trigger("monthly-ranking")
	testenv.Eventually(m.t, "both have run", func() bool {
		done := gjson.Get(m.Run("runs", "--format", "json"), `#(status=="done")#`)
		return done.Get(`#(workflow=="`+workflows.WeeklyRankingType+`")`).Exists() && done.Get(`#(workflow=="`+workflows.MonthlyRankingType+`")`).Exists()
	})
	m.opens("?period=monthly")
	m.sees("#month, #subtitle, #rows a", "2011-12-01", "December 2011", teapot, bunting)
	m.presses("#period-weekly", kb.Enter)
	m.gets(texts("#date")+".slice(0, 7)", "2011-12")
	m.gets(`document.querySelectorAll('#table[aria-busy="false"] a').length`, "2")
}
