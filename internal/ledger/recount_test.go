package ledger_test

import (
	"fmt"
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestANewParentReadsOnlyThatProductsOrders(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, "UTC")
	s.Book(many(300, func(i int) oracle.Event {
		order := oracle.Event{Type: oracle.Ordered, Order: fmt.Sprint("other-", i), At: s.Now, Items: []oracle.Item{{Product: "TEE"}, {Product: "MUG"}}}
		if i%100 == 0 {
			order.Order, order.Items[1].Product = fmt.Sprint("sizes-", i), "S"
		}
		return order
	})...)
	s.Book(testshop.Update("S", s.Now, testshop.Fields{"parentId": "TEE"}))
	// Reading any of these would fail the recount.
	s.SQL(`update order_facts set facts = '\xff' where id like 'other-%'`)

	orders, err := s.Ledger.Recount(t.Context())
	s.Must(err)
	s.Expect("orders counted again", fmt.Sprint(orders), "3")
	s.Expect("orders by parent", s.SQL(`select product_id, order_count from parent_metrics_daily order by 1`), "MUG 297, TEE 300")
	if err := s.Ledger.RecountOrders(t.Context(), []string{"other-1"}); err == nil {
		t.Error("a damaged order was read without an error")
	}
}
