package seed

import (
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/internal/event"
)

// MonthStart is the first of the month's 30 days.
var MonthStart = time.Date(2025, time.June, 1, 0, 0, 0, 0, time.UTC)

// MonthDate and MonthQuery name the month to a workflow and in a URL.
const (
	MonthDate  = "2025-06-30"
	MonthQuery = "period=MONTHLY&date=" + MonthDate
)

// ProductDay is what one product gathered on one day.
type ProductDay struct {
	Day     time.Time
	Product int
	board.Counts
	orders [][]event.Item
}

// Month makes about ten daily rows for each product. Views follow Zipf(1.1), with noise from day
// to day; there is an order for every 100 of them and a like for every 500.
func Month(products int) iter.Seq[ProductDay] {
	// With this share of the products expecting a view a day or more, a third of all have one on any day.
	const busyShare = 0.117
	return func(yield func(ProductDay) bool) {
		expected := make([]float64, products+1)
		for place := range products {
			expected[scatter(place, products)] = math.Pow(busyShare*float64(products)/float64(place+1), zipfExponent)
		}
		random := newRandom(3)
		about := func(mean float64) int64 { return int64(mean*(0.5+random.Float64()) + random.Float64()) }
		for days := range 30 {
			date := MonthStart.AddDate(0, 0, days)
			for product := 1; product <= products; product++ {
				row := ProductDay{Day: date, Product: product}
				if row.Views = about(expected[product]); row.Views == 0 {
					continue
				}
				row.Likes = about(float64(row.Views) / 500)
				for range about(float64(row.Views) / 100) {
					item, counts := lineOf(strconv.Itoa(product), random)
					row.orders = append(row.orders, []event.Item{item})
					row.Add(counts)
				}
				if !yield(row) {
					return
				}
			}
		}
	}
}

// MonthEvents makes the events behind Month.
func MonthEvents(products int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		users, orders, more := 0, 0, true
		for row := range Month(products) {
			e := event.Event{Type: event.Viewed, At: row.Day, ProductID: strconv.Itoa(row.Product)}
			for range row.Views {
				more = more && yield(e)
			}
			for range row.Likes {
				users++
				e.Type, e.UserID = event.Liked, strconv.Itoa(users)
				more = more && yield(e)
			}
			for _, items := range row.orders {
				orders++
				more = more && yield(event.Event{Type: event.Ordered, At: row.Day, OrderID: strconv.Itoa(orders), Items: items})
			}
			if !more {
				return
			}
		}
	}
}

// MonthTally returns the month's scores of the products that keep accepts.
func MonthTally(products int, keep func(product int) bool) board.Tally {
	points := make([]int64, products+1)
	for row := range Month(products) {
		points[row.Product] += board.Default.Points(row.Counts)
	}
	tally := board.Tally{}
	for product, score := range points {
		if score > 0 && keep(product) {
			tally[strconv.Itoa(product)] = score
		}
	}
	return tally
}
