package ledger_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/audit"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// bookJSON books one batch. An event is its type, a day of March 2025, and its other fields with single quotes.
func bookJSON(t *testing.T, s *testshop.Shop, events ...string) {
	t.Helper()
	rules, batch := event.Rules{Calendar: s.Ledger.Calendar, Now: s.Now}, s.Ledger.NewBatch(ledger.Kafka)
	for _, text := range events {
		parts := strings.SplitN(text+" ", " ", 3)
		fields := strings.TrimSuffix(","+strings.TrimSpace(strings.ReplaceAll(parts[2], "'", `"`)), ",")
		e, err := rules.Parse(fmt.Sprintf(`{"eventType":%q,"occurredAt":"2025-03-%sT10:00:00Z","orderId":"9"%s}`, parts[0], parts[1], fields), time.Time{})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		batch.Add(&e)
	}
	_, err := s.Ledger.Book(t.Context(), batch)
	s.Must(err)
}

func verified(t *testing.T, s *testshop.Shop) {
	t.Helper()
	report, err := audit.Auditor{Ledger: s.Ledger, Live: s.Live}.Verify(t.Context())
	if s.Must(err); report.DifferenceCount > 0 {
		t.Errorf("verify: %+v", report.Differences)
	}
}

func TestOrdersThatChange(t *testing.T) {
	const (
		created = `ORDER_CREATED 03 'items':[{'productId':'A','quantity':3,'finalAmount':90},{'productId':'B','quantity':2,'finalAmount':20}]`
		oneA    = ` 'items':[{'productId':'A','quantity':1,'finalAmount':70}]`
		both    = "3 A 1 3 90, 3 B 1 2 20"
	)
	for name, test := range map[string]struct {
		events []string
		want   string // the day, the product, and its orders, units and revenue
	}{
		"an update replaces the lines":          {[]string{created, "ORDER_UPDATED 05" + oneA, `ORDER_UPDATED 04 'items':[{'productId':'C'}]`}, "3 A 1 1 70"},
		"an update alone counts at the first":   {[]string{"ORDER_UPDATED 05" + oneA, `ORDER_UPDATED 04 'items':[{'productId':'C'}]`}, "4 A 1 1 70"},
		"placedAt outranks the other times":     {[]string{created, "ORDER_UPDATED 05 'placedAt':'2025-03-02T10:00:00Z'," + oneA}, "2 A 1 1 70"},
		"an update without items keeps them":    {[]string{created, "ORDER_CANCELLED 04", "ORDER_UPDATED 05"}, both},
		"an update with no items empties it":    {[]string{created, "ORDER_UPDATED 05 'items':[]"}, ""},
		"a later update reopens":                {[]string{created, "ORDER_CANCELLED 04", "ORDER_UPDATED 05" + oneA}, "3 A 1 1 70"},
		"at equal times the cancel wins":        {[]string{created, "ORDER_CANCELLED 05", "ORDER_UPDATED 05" + oneA}, ""},
		"at equal times the larger update wins": {[]string{"ORDER_UPDATED 05" + oneA, `ORDER_UPDATED 05 'productId':'B','quantity':2`}, "5 B 1 2 0"},
		"then the lower bytes":                  {[]string{`ORDER_UPDATED 05 'productId':'B'`, `ORDER_UPDATED 05 'productId':'A'`}, "5 A 1 1 0"},
		"refunds and returns still apply": {
			[]string{`ORDER_UPDATED 05 'productId':'A','quantity':4,'finalAmount':40`, `ORDER_REFUNDED 04 'eventId':'r','productId':'A'`, `ORDER_CREATED 07 'productId':'A','quantity':-1,'finalAmount':10`},
			"5 A 1 3 30, 7 A 0 -1 -10",
		},
		"lines of one product add up": {
			[]string{
				created, "ORDER_UPDATED 09" + oneA, `ORDER_LINE_UPDATED 04 'lineId':1,'productId':'A','quantity':3,'finalAmount':100`,
				`ORDER_LINE_UPDATED 05 'lineId':1,'productId':'A','finalAmount':30`, `ORDER_LINE_UPDATED 04 'lineId':2,'productId':'A','finalAmount':15`,
				`ORDER_LINE_UPDATED 04 'lineId':3,'productId':'C'`, `ORDER_LINE_UPDATED 06 'lineId':3,'quantity':0`,
			},
			"3 A 1 2 45",
		},
		"a line never reopens": {[]string{"ORDER_CANCELLED 04", `ORDER_LINE_UPDATED 05 'lineId':1,'productId':'A'`}, ""},
		"a cancel of items":    {[]string{created, `ORDER_CANCELLED 04 'items':[{'productId':'A','quantity':1},{'productId':'B'}]`}, "3 A 1 2 60"},
		"and its repeats": {
			[]string{created, `ORDER_CANCELLED 04 'productId':'A','quantity':1`, `ORDER_CANCELLED 04 'productId':'A','quantity':1`, `ORDER_CANCELLED 05 'productId':'A','quantity':1`,
				`ORDER_CANCELLED 04 'eventId':'c','productId':'B','quantity':1`, `ORDER_CANCELLED 05 'eventId':'c','productId':'B','quantity':1`},
			"3 A 1 1 30, 3 B 1 1 10",
		},
		"a later update outranks it": {[]string{created, `ORDER_CANCELLED 04 'productId':'A'`, "ORDER_UPDATED 05" + oneA}, "3 A 1 1 70"},
		"cancelled and refunded": {
			[]string{created, `ORDER_CANCELLED 04 'productId':'A','quantity':1`, `ORDER_REFUNDED 05 'eventId':'r','productId':'A','quantity':2`}, "3 A 1 1 30, 3 B 1 2 20",
		},
		"discounts": {
			[]string{`ORDER_CREATED 03 'discount':10,'items':[{'productId':'A','quantity':2,'unitPrice':30,'discount':20},{'productId':'B','finalAmount':20}]`},
			"3 A 1 2 33.3333, 3 B 1 1 16.6667",
		},
		"no units earn no revenue": {[]string{`ORDER_CREATED 03 'productId':'A','quantity':0,'finalAmount':700`}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testshop.New(t, "UTC")
			const sales = `select extract(day from metric_date), product_id, order_count, units, trim_scale(order_amount) from product_metrics_daily order by 1, 2`
			for _, text := range slices.Backward(test.events) {
				bookJSON(t, s, text)
			}
			s.Expect("backwards, one by one", s.SQL(sales), test.want)
			bookJSON(t, s, test.events...)
			s.Expect("again, in one batch", s.SQL(sales), test.want)
			verified(t, s)
		})
	}
}

func parent(child, parent string) string {
	return fmt.Sprintf("PRODUCT_UPDATED 01 'productId':'%s','parentId':'%s'", child, parent)
}

func TestAnOrderCountsOnceForAFamily(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, "UTC")
	board := func(by string) string { return s.Board(boards.Request{From: "2025-03-01", To: "2025-03-31", By: by}) }
	recount := func(want int) {
		t.Helper()
		if orders, err := s.Ledger.Recount(t.Context()); err != nil || orders != want {
			t.Errorf("counted %d orders again, want %d: %v", orders, want, err)
		}
		verified(t, s)
	}
	bookJSON(t, s, parent("S", "TEE"), parent("M", "TEE"), `ORDER_CREATED 03 'segment':{'market':'de'},
		'items':[{'productId':'S','finalAmount':49},{'productId':'M','finalAmount':50},{'productId':'MUG','quantity':2},{'productId':'L'}]`)
	s.Book(many(50, func(i int) oracle.Event {
		return oracle.Event{Type: oracle.Ordered, Order: fmt.Sprint("other", i), At: s.Now, Items: []oracle.Item{{Product: "X"}, {Product: "Y"}}}
	})...)
	recount(0)
	s.Expect("by score", board("score"), "TEE 0.72, L 0.7, MUG 0.7")
	s.Expect("in the market", s.Board(boards.Request{From: "2025-03-01", To: "2025-03-31", By: "orders", Segments: []string{"market:de"}}), "L 1, MUG 1, TEE 1")

	bookJSON(t, s, parent("L", "RED"), parent("RED", "TEE"))
	recount(1)
	s.Expect("after a chain has joined", board("orders"), "MUG 1, TEE 1")
	s.Expect("the units", board("units"), "TEE 3, MUG 2")
	s.Expect("the analysts' view", s.SQL(`select product_id, order_count from parent_metrics_daily where metric_date = '2025-03-03' order by 1`), "MUG 1, TEE 1")

	bookJSON(t, s, parent("S", ""), `ORDER_REFUNDED 04 'eventId':'r','productId':'M'`)
	recount(1)
	s.Expect("after one has left and one was refunded", board("score"), "S 0.717, MUG 0.7, TEE 0.7")
}

func TestChainsOfParents(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, "UTC")
	const tops = `select product_id, top_parent_id from product_catalog order by 1`
	bookJSON(t, s, parent("a", "b"), parent("b", "c"), parent("c", "d"), parent("d", "e"), parent("e", "f"))
	s.Expect("four steps at most", s.SQL(tops), "a e, b f, c f, d f, e f, f f")
	s.Expect("none is sold out", s.SQL(`select count(*) from product_catalog where not listed`), "0")
	bookJSON(t, s, parent("f", "c"))
	s.Expect("a loop is no parent", s.SQL(tops), "a c, b c, c c, d d, e e, f f")
	verified(t, s)
	bookJSON(t, s, parent("c", ""))
	s.Expect("once the loop is cut", s.SQL(tops), "a c, b c, c c, d c, e c, f c")

	const top = `select brand, categories, in_stock from product_catalog where product_id = 'c'`
	bookJSON(t, s, `PRODUCT_UPDATED 02 'productId':'a','brandName':'Acme','categories':['Tops'],'inStock':false`, `PRODUCT_UPDATED 02 'productId':'d','categories':['Sale']`)
	s.Expect("what the top takes from its variants", s.SQL(top), "Acme {Sale,Tops} t")
	bookJSON(t, s, `PRODUCT_UPDATED 02 'productId':'d','inStock':false`, `PRODUCT_UPDATED 02 'productId':'c','categories':['Own']`)
	s.Expect("with categories of its own, and no size left", s.SQL(top), "Acme {Own} f")
	verified(t, s)
}
