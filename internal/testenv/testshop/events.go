package testshop

import (
	"slices"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
)

// Views returns that many views of a product.
func Views(count int, product string, at time.Time) []oracle.Event {
	return slices.Repeat([]oracle.Event{View(product, at)}, count)
}

// View returns a view without an id.
func View(product string, at time.Time) oracle.Event {
	return oracle.Event{Type: oracle.Viewed, Product: product, At: at}
}

// Like returns a user's like.
func Like(product, user string, at time.Time) oracle.Event {
	return oracle.Event{Type: oracle.Liked, Product: product, User: user, At: at}
}

// Unlike returns a user's unlike.
func Unlike(product, user string, at time.Time) oracle.Event {
	return oracle.Event{Type: oracle.Unliked, Product: product, User: user, At: at}
}

// Order returns an order of one product. The amount may be empty.
func Order(id, product string, quantity int, amount string, at time.Time) oracle.Event {
	return oracle.Event{Type: oracle.Ordered, Order: id, At: at, Items: []oracle.Item{{Product: product, Quantity: strconv.Itoa(quantity), FinalAmount: amount}}}
}

// Cancel returns the cancel of an order.
func Cancel(order string, at time.Time) oracle.Event {
	return oracle.Event{Type: oracle.Cancelled, Order: order, At: at}
}

// Refund returns a refund of some items, or of the whole order.
func Refund(id, order string, at time.Time, items ...oracle.Item) oracle.Event {
	return oracle.Event{Type: oracle.Refunded, ID: id, Order: order, At: at, Items: items}
}

// Fields are catalog fields by their JSON names.
type Fields = map[string]any

// Update returns a catalog update.
func Update(product string, at time.Time, fields Fields) oracle.Event {
	return oracle.Event{Type: oracle.Updated, Product: product, At: at, Fields: fields}
}
