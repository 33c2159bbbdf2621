package seed

import (
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
)

// Departments is the number of top categories. Each has 20 shelves.
const Departments = 50

// Department is the top category of a product.
func Department(product int) string { return fmt.Sprint("Department ", product%Departments) }

func shelf(product int) string {
	return fmt.Sprint(Department(product), " > Shelf ", product/Departments%20)
}

// Catalog describes the products from 1 to count. The last field of each is its category.
func Catalog(count int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for n := 1; n <= count; n++ {
			id := strconv.Itoa(n)
			if !yield(event.Event{Type: event.Updated, At: MonthStart, ProductID: id, Changes: []event.Change{
				{Field: event.ProductName, Text: "Waterproof trail shoe no. " + id},
				{Field: event.BrandName, Text: fmt.Sprint("Brand ", n%997)},
				{Field: event.Price, Text: fmt.Sprint(5+n%300, ".99")},
				{Field: event.ImageURL, Text: "https://shop.example/images/" + id + ".jpg"},
				{Field: event.Categories, Text: shelf(n)},
			}}) {
				return
			}
		}
	}
}

func update(product int, field event.Field, text string) event.Event {
	return event.Event{Type: event.Updated, At: time.Now(), ProductID: strconv.Itoa(product), Changes: []event.Change{{Field: field, Text: text}}}
}

// Stock makes stock changes, and keeps what they must lead to.
type Stock struct {
	SoldOut map[string]bool
	pick    func() int
}

// NewStock starts with every product in stock.
func NewStock(products int) *Stock {
	random := newRandom(2)
	return &Stock{SoldOut: map[string]bool{}, pick: func() int { return 1 + random.IntN(products) }}
}

// Changes sells out, or restocks, count random products.
func (s *Stock) Changes(count int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for range count {
			product := s.pick()
			id := strconv.Itoa(product)
			s.SoldOut[id] = !s.SoldOut[id]
			if !yield(update(product, event.InStock, strconv.FormatBool(!s.SoldOut[id]))) {
				return
			}
		}
	}
}
