package main

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/backtest"
)

func TestBacktestPrintsItsCatch(t *testing.T) {
	c := newCommandLine(t, map[string]string{"o.csv": "orderId,productId,occurredAt\n1,a,2020-02-03\n2,a,2020-02-04\n3,b,2020-02-04\n"})
	c.expect("backtest", 0, "no orders to catch")
	c.expect(importEvents+"o.csv --type ORDER_CREATED", 0, "3  counted")
	for _, line := range []string{"2020-02-04: 2 order lines on 1 day", "best-sellers (half-life auto)  1       50.00%", "caught 100% of", "Past stock"} {
		c.expect("backtest", 0, line)
	}
	c.expect("backtest --list none", exitFailed, "no list is called")
	c.expect("backtest --size 0", exitUsage, "--size must be")
	c.expect("backtest --borrow 11", exitUsage, "from 0 to 10")
	c.expect("backtest --from 2020-02-05 --to 2020-02-04", exitUsage, "--to must not be before")
}

// With -v, this prints the first table of docs/backtest.md.
func TestRealOrdersGoToTheBestSellers(t *testing.T) {
	c, _ := importRealOrders(t)
	c.expect("blocks add POST DOT M m C2 D S B CRUK AMAZONFEE", 0, "", "BANK CHARGES")

	// share returns the list's catch, in percent of the best fixed window's.
	share := func(country, flags string) float64 {
		var (
			report  backtest.Report
			segment []string
		)
		if country != "" {
			segment = []string{"--segment", "market:" + country}
		}
		started := time.Now()
		if err := json.Unmarshal([]byte(c.expect("backtest --format json "+flags, 0, "", segment...)), &report); err != nil {
			t.Fatal(err)
		}
		share := 100 * report.CatchRates[backtest.TheList] / report.CatchRates[report.BestWindow().Name]
		t.Logf("%-14s %-10s %5.1f%% of %s, %v, in %v", country, flags, share, report.BestWindow().Title, report.Catch, time.Since(started))
		return share
	}
	var plain, borrowing []float64
	for _, country := range []string{"", "United Kingdom", "Germany", "France", "EIRE", "Spain", "Netherlands", "Belgium", "Switzerland", "Portugal", "Australia"} {
		plain, borrowing = append(plain, share(country, "")), append(borrowing, share(country, "--borrow 2"))
	}
	if mean(plain) < 98 || slices.Min(plain) < 92 {
		t.Errorf("best-sellers catches %.1f%% on average, want 98%% and nowhere under 92%%: %.1f", mean(plain), plain)
	}
	if mean(borrowing) < 105 || slices.Min(borrowing) < 92 {
		t.Errorf("with borrowing it catches %.1f%% on average, want 105%% and nowhere under 92%%: %.1f", mean(borrowing), borrowing)
	}
}

func mean(values []float64) (mean float64) {
	for _, value := range values {
		mean += value / float64(len(values))
	}
	return mean
}
