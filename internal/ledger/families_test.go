package ledger_test

import (
	"fmt"
	"testing"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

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
		wantVerified(t, s)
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
	wantVerified(t, s)
	bookJSON(t, s, parent("c", ""))
	s.Expect("once the loop is cut", s.SQL(tops), "a c, b c, c c, d c, e c, f c")

	const top = `select brand, categories, in_stock from product_catalog where product_id = 'c'`
	bookJSON(t, s, `PRODUCT_UPDATED 02 'productId':'a','brandName':'Acme','categories':['Tops'],'inStock':false`, `PRODUCT_UPDATED 02 'productId':'d','categories':['Sale']`)
	s.Expect("what the top takes from its variants", s.SQL(top), "Acme {Sale,Tops} t")
	bookJSON(t, s, `PRODUCT_UPDATED 02 'productId':'d','inStock':false`, `PRODUCT_UPDATED 02 'productId':'c','categories':['Own']`)
	s.Expect("with categories of its own, and no size left", s.SQL(top), "Acme {Own} f")
	wantVerified(t, s)
}
