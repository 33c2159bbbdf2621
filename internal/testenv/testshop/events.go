package testshop

import (
	"slices"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/internal/model"
)

// Views returns that many views of a product.
func Views(count int, product string, at time.Time) []model.Event {
	return slices.Repeat([]model.Event{View(product, at)}, count)
}

// View returns a view without an id.
func View(product string, at time.Time) model.Event {
	return model.Event{Type: model.Viewed, Product: product, At: at}
}

// Like returns a user's like.
func Like(product, user string, at time.Time) model.Event {
	return model.Event{Type: model.Liked, Product: product, User: user, At: at}
}

// Unlike returns a user's unlike.
func Unlike(product, user string, at time.Time) model.Event {
	return model.Event{Type: model.Unliked, Product: product, User: user, At: at}
}

// Order returns an order of one product. The amount may be empty.
func Order(id, product string, quantity int, amount string, at time.Time) model.Event {
	return model.Event{Type: model.Ordered, Order: id, At: at, Items: []model.Item{{Product: product, Quantity: strconv.Itoa(quantity), FinalAmount: amount}}}
}

// Cancel returns the cancel of an order.
func Cancel(order string, at time.Time) model.Event {
	return model.Event{Type: model.Cancelled, Order: order, At: at}
}

// Refund returns a refund of some items, or of the whole order.
func Refund(id, order string, at time.Time, items ...model.Item) model.Event {
	return model.Event{Type: model.Refunded, ID: id, Order: order, At: at, Items: items}
}

// Fields are catalog fields by their JSON names.
type Fields = map[string]any

// Update returns a catalog update.
func Update(product string, at time.Time, fields Fields) model.Event {
	return model.Event{Type: model.Updated, Product: product, At: at, Fields: fields}
}
