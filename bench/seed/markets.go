package seed

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Markets is a shop that uses every feature: segments, variants, carts and a second currency.
// Its 30 days end with that of Now.
type Markets struct {
	Products int
	Now      time.Time
}

const (
	// Foreign is the currency of every fifth order. The expected scores hold while its rate is 1.
	Foreign = "CHF"
	// Everywhere is the id of a product that is on as many shelves as a product can be.
	Everywhere = "10"
)

// parent makes three of every ten products variants of a fourth.
func parent(product int) int {
	if last := product % 10; product > 10 && last <= 3 {
		return product - last
	}
	return product
}

// Catalog is the plain Catalog, with parents and Everywhere.
func (m Markets) Catalog() iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		product := 0
		for e := range Catalog(m.Products) {
			if product++; parent(product) != product {
				e.Changes = append(e.Changes, event.Change{Field: event.ParentID, Text: strconv.Itoa(parent(product))})
			}
			if e.ProductID == Everywhere {
				shelves := make([]string, event.MaxCategories)
				for i := range shelves {
					shelves[i] = shelf(i)
				}
				e.Changes[len(e.Changes)-1].Text = strings.Join(shelves, "\n")
			}
			if !yield(e) {
				return
			}
		}
	}
}

// Events makes one event for every five products on each past day, and one for each product today. Half pick their
// product by popularity and half at random, so that boards are long. Of 100, 5 are carts, 1 a like and 2 orders.
func (m Markets) Events() iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		s := Traffic{Products: m.Products}.Source()
		for ago := 29; ago >= 0; ago-- {
			count := m.Products / 5
			if ago == 0 {
				count = m.Products
			}
			for i := range count {
				product := 1 + s.random.IntN(m.Products)
				if i%2 == 0 {
					product = s.pick()
				}
				if i%1000 == 0 {
					product, _ = strconv.Atoi(Everywhere) // it is a number
				}
				if !yield(s.inMarket(strconv.Itoa(product), m.Now.AddDate(0, 0, -ago))) {
					return
				}
			}
		}
	}
}

func (s *Source) inMarket(id string, at time.Time) event.Event {
	s.made++
	e := event.Event{Type: event.Viewed, ProductID: id, At: at, Segment: pickSegment(s.random)}
	switch share := s.random.IntN(100); {
	case share < 5:
		e.Type = "PRODUCT_CARTED"
	case share < 6:
		e.Type, e.UserID = event.Liked, strconv.Itoa(s.made)
	case share < 8:
		s.turnIntoOrder(&e)
		if s.random.IntN(5) == 0 {
			e.Currency = Foreign
		}
	}
	return e
}

// Tally returns the parents' scores over the last days, from the events with all of some labels, such as "market:m01".
func (m Markets) Tally(days int, labels ...string) board.Tally {
	tally, first := board.Tally{}, m.Now.AddDate(0, 0, 1-days)
	add := func(id string, points int64) {
		product, _ := strconv.Atoi(id) // it is a number
		tally[strconv.Itoa(parent(product))] += points
	}
	for e := range m.Events() {
		switch {
		case e.At.Before(first), slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(string(e.Segment), label) }):
		case e.Type == event.Viewed:
			add(e.ProductID, board.Default.View)
		case e.Type == event.Liked:
			add(e.ProductID, board.Default.Like)
		case e.Type == event.Ordered:
			add(e.Items[0].ProductID, board.Default.Points(countsOf(e.Items[0])))
		}
	}
	return tally
}

// OrderUpdates returns an update for each order, which doubles its line.
func (m Markets) OrderUpdates() (updates []event.Event) {
	for e := range m.Events() {
		if e.Type == event.Ordered {
			e.Type, e.At, e.Items[0].Quantity, e.Items[0].Amount = event.OrderUpdated, time.Now(), 2, 2*e.Items[0].Amount
			updates = append(updates, e)
		}
	}
	return updates
}

// NewParents makes every thousandth product, from the most popular on, a variant of the first product.
func (m Markets) NewParents() iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for place := 1; place < m.Products; place += 1000 {
			if !yield(update(scatter(place, m.Products), event.ParentID, "1")) {
				return
			}
		}
	}
}

// Query names the board of a period that ends today in a URL.
func (m Markets) Query(period string) string {
	return "period=" + period + "&date=" + ranking.Date(m.Now).String()
}
