package rankings_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/api/rankings"
	ts "github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestBacktestOverHTTP(t *testing.T) {
	t.Parallel()
	s := ts.New(t, ts.Midday())
	s.Book(ts.Order("1", "a", 1, "", s.Noon(s.Today-2)), ts.Order("2", "a", 1, "", s.Noon(s.Today-1)), ts.Order("3", "b", 1, "", s.Noon(s.Today-1)))
	replica := s.Serve(rankings.Settings{})
	for query, want := range map[string]string{
		"":                           `"list":0.5`,
		"?halfLife=7&borrow=2":       `"halfLifeDays":7,"top":["a"]`,
		"?segment=market:none":       `"days":[]`,
		"?list=none":                 "NOT_FOUND",
		"?halfLife=0":                "the half-life must be",
		"?weights=odrer%3D1":         "odrer",
		"?size=101":                  "size must be",
		"?borrow=11":                 "borrow must be",
		"?minOrders=1":               `"minOrders":1`,
		"?launchedWithin=1":          `"top":[]`,
		"?launchedWithin=9999":       "the days since a launch must be",
		"?to=" + s.Today.String():    "to must be a day that has ended",
		"?from=" + s.Today.String():  "from must be a day that has ended",
		"?from=20200101&to=20220101": "at most 366 days",
	} {
		if got := replica.Get("/backtest"+query, ts.AdminKey); !strings.Contains(got.Body, want) {
			t.Errorf("%s: %d %s\nwant %s", query, got.Status, got.Body, want)
		}
	}
	s.Expect("with a read key", fmt.Sprint(replica.Get("/backtest", s.Key("read")).Status), "403")

	// While the counts are locked, whichever request comes first cannot end, so the other is turned away.
	tx, err := s.Pool.Begin(t.Context())
	s.Must(err)
	_, err = tx.Exec(t.Context(), `lock table packed_counts`)
	s.Must(err)
	statuses := make(chan int)
	for range 2 {
		go func() { statuses <- replica.Get("/backtest", ts.AdminKey).Status }()
	}
	refused := <-statuses
	s.Must(tx.Rollback(t.Context()))
	s.Expect("two at once", fmt.Sprint(refused, <-statuses), "503 200")
}
