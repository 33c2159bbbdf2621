package ledger_test

import (
	"slices"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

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
			wantVerified(t, s)
		})
	}
}
