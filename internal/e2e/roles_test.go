package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/api/rankings"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
	"github.com/shelfrank/shelfrank/schedules"
)

func TestEventsOnKafkaReachEveryBoardOverHTTP(t *testing.T) {
	s, kafka := newShop(t), testenv.Kafka(t)
	markets, err := ts.OpenMarkets(t.Context(), s.Pool, "")
	s.Must(err)
	s.StartConsumer(kafka, "group")
	temporal, replica := s.StartWorker(), s.Serve(rankings.Settings{})

	traffic := oracle.NewGenerator(11, 150, history).WithMarkets()
	var events []oracle.Event
	for range 2 {
		more := traffic.Events(1000, s.Now)
		events = append(events, more...)
		// Six markers, one at the end of each partition, tell when all is booked.
		s.Produce(kafka, append(records(more...), slices.Repeat([]string{"marker"}, 6)...)...)
		s.Await("markers", func() string { return s.SQL(`select count(*) from dead_letters`) }, fmt.Sprint(6*len(events)/1000))
		_, err := schedules.RefreshNow(t.Context(), temporal, s.Names(), "a test")
		s.Must(err)

		want := markets.Oracle(events)
		s.Expect("counts", dailyMetrics(s), oracleMetrics(want))
		hour, yesterday := s.Now.UTC().Format("2006-01-02T15:04Z"), (s.Today - 1).String()
		for path, q := range map[string]oracle.Query{
			"?date=" + s.Today.String():                 {Period: "DAILY", Date: s.Today.String()},
			"/hourly?hour=" + hour:                      {Period: "HOURLY", At: s.Now},
			"/trending?hour=" + hour:                    {Period: "TRENDING", At: s.Now},
			"?period=WEEKLY":                            {Period: "WEEKLY", Date: yesterday},
			"?period=MONTHLY":                           {Period: "MONTHLY", Date: yesterday},
			"?period=LAST_30_DAYS&by=revenue":           {Period: "LAST_30_DAYS", Date: yesterday, By: "revenue"},
			"?period=WEEKLY&by=units&category=Shoes":    {Period: "WEEKLY", Date: yesterday, By: "units", Category: "Shoes"},
			"?brand=Acme&include=all&date=" + yesterday: {Period: "DAILY", Date: yesterday, Brand: "Acme", IncludeAll: true},

			"?period=WEEKLY&segment=market:de&segment=channel:app": {Period: "WEEKLY", Date: yesterday, Segment: "market:de,channel:app"},
			"?by=orders&segment=market:de&segment=market:de-AT":    {Period: "DAILY", Date: s.Today.String(), By: "orders", Segment: "market:de,market:de-AT"},
		} {
			q.Depth = 100
			replica.Await("/rankings"+path+"&size=100", spell(want.Board(q)))
		}
	}
}

func TestARealShopsOrdersGiveTheExpectedBoards(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data/online-retail"), "*.csv"))
	s := ts.New(t, "Europe/London")
	text, err := os.ReadFile(testenv.Shared(t, "data/expected.json"))
	s.Must(err)
	var expected []struct {
		Period ranking.Period
		Date   ranking.Day
		By     string
		Items  [][2]json.RawMessage
	}
	s.Must(json.Unmarshal(text, &expected))
	s.Expect("boards to compare", fmt.Sprint(len(expected)), "36")

	s.StartWorker()
	importAll := func() (int, string) {
		return s.Run(slices.Concat([]string{"import", "events"}, files, strings.Fields(`--type ORDER_CREATED
			--column orderId=InvoiceNo --column productId=StockCode --column productName=Description
			--column quantity=Quantity --column occurredAt=InvoiceDate --column unitPrice=UnitPrice`))...)
	}
	if status, output := importAll(); status != 3 {
		t.Fatalf("the import ended with %d, not with 3 for its two rejected rows:\n%s", status, output)
	}
	s.Expect("dead letters", s.SQL(`select count(*) from dead_letters`), "2")

	replica := s.Serve(rankings.Settings{})
	for _, e := range expected {
		want := ts.Join(e.Items, func(item [2]json.RawMessage) string {
			value, _, err := ranking.ParseDecimal(string(item[1]))
			s.Must(err)
			return strings.Trim(string(item[0]), `"`) + " " + value.String()
		})
		path := fmt.Sprintf("/rankings?period=%s&date=%s&by=%s&size=100", e.Period, e.Date, e.By)
		s.Expect(path, ts.Spell(replica.Page(path).Content), want)
		if e.By == "score" && e.Period != ranking.Daily {
			s.Expect("the view of "+path, s.Published(e.Period.Edition(e.Date)), want)
		}
	}

	const lastChanges = `select (select max(version) from buckets), (select max(version) from products), (select count(*) from dead_letters)`
	before := s.SQL(lastChanges)
	if status, output := importAll(); status != 0 && status != 3 {
		t.Fatalf("the second import ended with %d:\n%s", status, output)
	}
	s.Expect("after a second import", s.SQL(lastChanges), before)
}
