package seed

import (
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// YearMarkets is how many markets a Year has, from m01 on.
const YearMarkets = 4

// Year is a shop's 365 days, which end with that of Now. It goes with Catalog.
type Year struct {
	Products int
	Now      time.Time
}

// Events makes one event a day for every 40 products. Each day launches a 365th of the products with a view, so that all
// have counts. Of its other events, a third pick a launched product by popularity, and the rest at random.
// Of 100 of those, 2 are likes and 5 orders. The market m01 has half of all events.
func (y Year) Events() iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		var markets []ranking.Segment
		for _, name := range []string{"m01", "m01", "m01", "m02", "m03", "m04"} {
			markets = append(markets, ranking.SegmentOf(map[string]string{"market": name}))
		}
		s, launched := Traffic{Products: y.Products}.Source(), 0
		for day := 1; day <= 365; day++ {
			at, due := y.Now.AddDate(0, 0, day-365), max(1, y.Products*day/365)
			for i := range max(y.Products/40, due-launched) {
				place, share := s.random.IntN(due), s.random.IntN(100)
				if launched < due {
					place, share = launched, 100
					launched++
				} else if i%3 == 0 {
					place = int(s.zipf.Uint64()) % due
				}
				e := event.Event{Type: event.Viewed, ProductID: strconv.Itoa(scatter(place, y.Products)), At: at, Segment: markets[s.random.IntN(len(markets))]}
				if s.made++; share < 2 {
					e.Type, e.UserID = event.Liked, strconv.Itoa(s.made)
				} else if share < 7 {
					s.turnIntoOrder(&e)
				}
				if !yield(e) {
					return
				}
			}
		}
	}
}

// BestSellers returns the values of the products with two orders or more, as a plain sum over the orders.
func (y Year) BestSellers(halfLifeDays float64) map[string]float64 {
	values, orders := map[string]float64{}, map[string]int{}
	for e := range y.Events() {
		if e.Type == event.Ordered {
			id := e.Items[0].ProductID
			values[id] += math.Exp2(-float64(y.Now.Sub(e.At)/day) / halfLifeDays)
			orders[id]++
		}
	}
	for id, count := range orders {
		if count < 2 {
			delete(values, id)
		}
	}
	return values
}
