package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

// BenchmarkBookOrderRows books batches as an import of orders does: 2,500 new orders of 20 rows each.
func BenchmarkBookOrderRows(b *testing.B) {
	benchmarkBook(b, 1, 4000, func(round, i int, productID string) event.Event {
		order := i / 20
		return event.Event{
			Type: event.Ordered, Kind: event.IsOrder, Row: true, OrderID: fmt.Sprint(round, "-", order),
			At:    tenOClock.Add(time.Duration(order) * 20 * time.Minute),
			Items: []event.Item{{ProductID: productID, Quantity: 2, Amount: ranking.Decimal(1+i%50) * ranking.One}},
		}
	})
}

// BenchmarkBookViews books batches as a consumer with a backlog does: views with an id each, of a large catalog.
func BenchmarkBookViews(b *testing.B) {
	benchmarkBook(b, ledger.Kafka, 100_000, func(round, i int, productID string) event.Event {
		return event.Event{Type: event.Viewed, Kind: event.IsSignal, ID: fmt.Sprint(round, "-", i), At: tenOClock, ProductID: productID}
	})
}

// benchmarkBook measures building and booking a batch of 50,000 events. Most of the elapsed time is PostgreSQL's,
// so it also reports the CPU time of this process.
func benchmarkBook(b *testing.B, source ledger.Source, products int, newEvent func(round, i int, productID string) event.Event) {
	s := testshop.New(b, "Europe/London")
	catalog := s.Ledger.NewBatch(source)
	for p := range products {
		catalog.Add(&event.Event{Type: event.Viewed, Kind: event.IsSignal, At: tenOClock, ProductID: strconv.Itoa(p)})
	}
	book(b, s.Ledger, catalog)

	random, events := rand.New(rand.NewPCG(1, 2)), make([]event.Event, 50_000)
	var cpu time.Duration
	b.ReportAllocs()
	for round := 0; b.Loop(); round++ {
		b.StopTimer()
		for i := range events {
			events[i] = newEvent(round, i, strconv.Itoa(random.IntN(products)))
		}
		b.StartTimer()

		before := cpuTime(b)
		batch := s.Ledger.NewBatch(source)
		for i := range events {
			batch.Add(&events[i])
		}
		book(b, s.Ledger, batch)
		cpu += cpuTime(b) - before
	}
	b.ReportMetric(cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
