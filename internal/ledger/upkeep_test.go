package ledger_test

import (
	"fmt"
	"testing"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestADamagedDayHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := testshop.New(t, testshop.Midday())
	s.Book(testshop.View("A", s.Noon(s.Today-3)), testshop.View("A", s.Noon(s.Today-2)), testshop.View("A", s.Noon(s.Today-1)))
	s.SQL(`update journal set cells = '\xff' where grain = 'day' and slot = $1`, int64(s.Today-2))
	s.Expect("the failure", fmt.Sprint(s.Ledger.Pack(t.Context(), []ranking.Series{0}, ranking.Days.All())),
		fmt.Sprintf("upkeep of the day %s: packed cells are damaged; run shelfrank rebuild", s.Today-2))
	if s.Ledger.Upkeep(t.Context()) == nil {
		t.Error("upkeep hid the damage")
	}
	s.Expect("the settled days", s.SQL(`select day from daily_counts order by 1`), fmt.Sprintf("%s, %s", s.Today-3, s.Today-1))
}
