package audit_test

import (
	"flag"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

var products = flag.Int("products", 1_000_000, "how many products BenchmarkVerify's shop has")

// BenchmarkVerify audits three days on which every product is viewed and every twentieth is sold.
func BenchmarkVerify(b *testing.B) {
	s := newShop(b)
	for day := range 3 {
		at, batch := time.Now().AddDate(0, 0, -day), s.Ledger.NewBatch(ledger.Kafka)
		for i := range *products {
			id := strconv.Itoa(i)
			batch.Add(&event.Event{Type: event.Viewed, Kind: event.IsSignal, ProductID: id, At: at})
			if i%20 == 0 {
				batch.Add(&event.Event{Type: event.Ordered, Kind: event.IsOrder, OrderID: strconv.Itoa(day) + "-" + id, At: at, Items: []event.Item{{ProductID: id, Quantity: 1, Amount: 199_900}}})
			}
			if i%100_000 == 99_999 || i == *products-1 {
				_, err := s.Ledger.Book(b.Context(), batch)
				must(b, err)
				batch = s.Ledger.NewBatch(ledger.Kafka)
			}
		}
	}
	must(b, s.Ledger.Upkeep(b.Context()))
	s.rebuild()
	for b.Loop() {
		s.wantClean("in the benchmark")
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapSys>>20), "peak-heap-MiB-with-setup")
}
