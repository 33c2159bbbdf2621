package cells_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestSQLReadsWhatGoPacks(t *testing.T) {
	s := testshop.New(t, "UTC")
	for seed := range uint64(5) {
		list, want := awkward(seed)
		s.Expect("unpack_cells", s.SQL(`select product, views, likes, orders, logs, units, trim_scale(revenue) from unpack_cells($1)`, cells.Pack(list)),
			testshop.Join(slices.Sorted(maps.Keys(want)), func(p cells.Product) string {
				c := want[p]
				return fmt.Sprint(p, c.Views, c.Likes, c.Orders, c.Logs, c.Units, " ", c.Revenue.Decimal(4))
			}))
	}
}
