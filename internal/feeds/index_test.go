package feeds_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	enums "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/feeds"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/searchindex"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// searchIndex is the shop's side of the index "products", whose documents have an id and a name.
type searchIndex interface {
	// put adds documents, or replaces them whole.
	put(ids ...string)
	// swapIn puts a new index with those documents in its place.
	swapIn(ids ...string)
	// sorted returns all documents, the most popular first.
	sorted() []document
}

type document struct {
	ID, Name   string
	Popularity float64
}

// listing names the documents that have a value in their order, and then the others.
func listing(index searchIndex) string {
	var listed, others []string
	for _, d := range index.sorted() {
		if d.Name == "" {
			d.ID += " without a name"
		}
		if d.Popularity > 0 {
			listed = append(listed, d.ID)
		} else {
			others = append(others, d.ID)
		}
	}
	slices.Sort(others)
	return strings.TrimSpace(strings.Join(listed, " ") + " | " + strings.Join(others, " "))
}

// testIndexSortsAsTheList runs the real commands and workers against a real server.
func testIndexSortsAsTheList(t *testing.T, kind feeds.Kind, server *searchindex.Server, index searchIndex, flags ...string) {
	s, front, stocked := newShop(t), newProxy(t, server.URL), []string{"A", "B", "C", "D", "E"}
	s.deleteSchedulesAtEnd("search")
	deployment := testenv.Deploy(t, "SHELFRANK_DATABASE_URL="+s.DatabaseURL, "SHELFRANK_NAMESPACE="+s.Namespace, "SEARCH_KEY="+searchKey,
		"SHELFRANK_TIMEZONE="+s.Ledger.Calendar.Zone.String(), "SHELFRANK_TEMPORAL_ADDRESS="+testenv.TemporalAddress(t))
	worker, schedule := deployment.Start("worker"), s.Temporal().ScheduleClient().GetHandle(t.Context(), s.Names().Name("feed-search"))
	trigger := func() {
		s.Must(schedule.Trigger(t.Context(), client.ScheduleTriggerOptions{Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ALL}))
	}
	expect := func(after, want string) {
		t.Helper()
		s.Await("the index after "+after, func() string { return listing(index) }, want)
		items := s.Page(boards.Request{List: "best-sellers", NoFill: true}).Content
		items = slices.DeleteFunc(items, func(item boards.Item) bool { return !slices.Contains(stocked, item.ProductID) })
		listed, _, _ := strings.Cut(want, " |")
		s.Expect("the list after "+after, ts.Join(items, func(item boards.Item) string { return item.ProductID }), strings.ReplaceAll(listed, " ", ", "))
	}

	index.put(stocked...)
	s.sell(2, "A")
	ofB := s.sell(4, "B")
	s.sell(3, "C", "unstocked", "not an id/at all")
	deployment.Run(append([]string{"feeds", "add", "search", "--to", string(kind), "--url", front.URL, "--index", "products", "--field", "popularity", "--every", "24h"}, flags...)...)
	s.Expect("the first sync", deployment.Run("feeds", "sync", "search"), "Values sent: 3; products that are not in the index: 2.")
	expect("orders", "B C A | D E")
	s.Expect("a sync without changes", deployment.Run("feeds", "sync", "search"), "Values sent: 0.")

	s.cancel(ofB)
	s.sell(6, "D")
	s.Expect("a sync of two changes", deployment.Run("feeds", "sync", "search"), "Values sent: 2.")
	expect("cancels", "D C A | B E")

	index.put(stocked...)
	s.Expect("the index as the shop wrote it", listing(index), "| A B C D E")
	deployment.Run("feeds", "sync", "search", "--full")
	expect("a re-index in place", "D C A | B E")

	stocked = []string{"A", "B", "D", "E", "unstocked"}
	index.swapIn(stocked...)
	deployment.Run("feeds", "sync", "search")
	expect("a swap", "D unstocked A | B E")

	// The worker dies before it learns that E has arrived, and then E's value goes back to the one on record.
	ofE, arrived := s.sell(9, "E"), make(chan struct{})
	front.atNextWrite(func(_ http.ResponseWriter, r *http.Request, server http.Handler) {
		server.ServeHTTP(httptest.NewRecorder(), r)
		close(arrived)
		<-r.Context().Done()
	})
	trigger()
	<-arrived
	worker.Kill()
	expect("the write of a killed worker", "E D unstocked A | B")
	s.cancel(ofE)
	worker = deployment.Start("worker")
	expect("a killed worker", "D unstocked A | B E")

	server.Kill()
	s.sell(12, "B")
	trigger()
	const cause = "no answer from the destination"
	says := func(text string, args ...string) func() bool {
		return func() bool {
			printed, _ := deployment.Command(args...).CombinedOutput() // an unhealthy status is a failure
			return strings.Contains(string(printed), text)
		}
	}
	testenv.Eventually(t, "status shows the outage", says("the feed search is failing: "+cause, "status", "--timeout", "1s"))
	testenv.Eventually(t, "runs shows the outage", says(cause, "runs", "--workflow", "SyncFeed", "--status", "running"))
	testenv.Eventually(t, "feeds shows the outage", says(cause, "feeds"))
	s.Must(server.Start(t.Context()))
	testenv.Eventually(t, "the feed has recovered", func() bool { return s.SQL(`select error is null from feeds`) == "t" })
	expect("an outage", "B D unstocked A | E")

	if stored := fmt.Sprint(worker.Log(), s.SQL(`select f::text from feeds f`), s.SQL(`select s::text from run_steps s`)); strings.Contains(stored, searchKey) {
		t.Errorf("the secret is in:\n%s", stored)
	}
	deployment.Run("feeds", "remove", "search")
	_, err := schedule.Describe(t.Context())
	s.expectError("the schedule of a removed feed", err, "not found")
	s.Expect("its pages", s.SQL(`select count(*) from feed_pages`), "0")
}
