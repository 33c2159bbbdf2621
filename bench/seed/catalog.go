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

// CatalogColumns is the header for ProductCSV.
const CatalogColumns = "productId,productName,brandName,price,imageUrl,categories"

// Catalog describes the products from 1 to count. Their fields are in the order of CatalogColumns.
func Catalog(count int) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		for n := 1; n <= count; n++ {
			id := strconv.Itoa(n)
			if !yield(event.Event{Type: event.Updated, At: MonthStart, ProductID: id, Changes: []event.Change{
				{Field: event.ProductName, Text: "Waterproof trail shoe no. " + id},
				{Field: event.BrandName, Text: fmt.Sprint("Brand ", n%997)},
				{Field: event.Price, Text: fmt.Sprint(5+n%300, ".99")},
				{Field: event.ImageURL, Text: "https://shop.example/images/" + id + ".jpg"},
				{Field: event.Categories, Text: fmt.Sprint(Department(n), " > Shelf ", n/Departments%20)},
			}}) {
				return
			}
		}
	}
}

// ProductCSV spells a product of the Catalog as a row.
func ProductCSV(e event.Event) []byte {
	row := []byte(e.ProductID)
	for _, change := range e.Changes {
		row = append(append(row, ','), change.Text...)
	}
	return row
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
			id := strconv.Itoa(s.pick())
			s.SoldOut[id] = !s.SoldOut[id]
			change := event.Change{Field: event.InStock, Text: strconv.FormatBool(!s.SoldOut[id])}
			if !yield(event.Event{Type: event.Updated, At: time.Now(), ProductID: id, Changes: []event.Change{change}}) {
				return
			}
		}
	}
}
