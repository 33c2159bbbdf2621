package ledger

import (
	"github.com/shelfrank/shelfrank/internal/event"
)

// Source says where events came from: Kafka, or one file of an import.
type Source int32

// Kafka is the source of all live events.
const Kafka Source = 0

// Batch gathers events for one transaction. Building it takes no lock and no I/O,
// and Book leaves it as it is, so a failed booking can be tried again.
type Batch struct {
	source Source
	placer placer
	events int

	views       plainViews
	viewsWithID []viewWithID
	likes       []likeEvent
	orders      map[string][]orderEvent
	loneOrders  []orderEvent // without an id
	catalog     map[string][]catalogFact
	parents     []string

	viewTimes, loneOrderTimes coverage

	deadLetters []DeadLetter
	revived     []int64
	moves       []Move
}

// NewBatch returns an empty batch of events from source.
func (l *Ledger) NewBatch(source Source) *Batch {
	return &Batch{
		source:  source,
		placer:  l.placer(),
		orders:  map[string][]orderEvent{},
		catalog: map[string][]catalogFact{},

		viewTimes:      coverage{},
		loneOrderTimes: coverage{},
	}
}

// Add adds a valid event. It keeps e's strings and items, but not e.
func (b *Batch) Add(e *event.Event) {
	b.events++
	at := e.At.UnixNano()
	switch e.Type {
	case event.Viewed:
		b.addView(e, at)
	case event.Liked, event.Unliked:
		b.likes = append(b.likes, likeEvent{e.UserID, e.ProductID, like{b.source, at, e.Type == event.Liked}})
	case event.Ordered, event.Cancelled, event.Refunded:
		said := orderEvent{kind: e.Type, id: e.ID, at: at, row: e.Row, items: e.Items}
		if e.OrderID == "" {
			b.loneOrderTimes.note(b.placer.place(at).day, at)
			b.loneOrders = append(b.loneOrders, said)
		} else {
			b.orders[e.OrderID] = append(b.orders[e.OrderID], said)
		}
	case event.Updated:
		facts := b.catalog[e.ProductID]
		for _, change := range e.Changes {
			facts = append(facts, catalogFact{b.source, attributeOf[change.Field], at, change.Text})
			if change.Field == event.ParentID && change.Text != "" {
				b.parents = append(b.parents, change.Text)
			}
		}
		b.catalog[e.ProductID] = facts
	}
}

func (b *Batch) addView(e *event.Event, at int64) {
	where := b.placer.place(at)
	b.viewTimes.note(where.day, at)
	if e.ID != "" {
		b.viewsWithID = append(b.viewsWithID, viewWithID{e.ID, e.ProductID, where})
		return
	}
	b.views.add(where, e.ProductID)
}

// Name gives a product a name to go by while the catalog has none for it.
// The name must be valid text within event.MaxNameBytes.
func (b *Batch) Name(productID, name string) {
	b.catalog[productID] = append(b.catalog[productID], catalogFact{source: b.source, attribute: fallbackName, text: name})
}

// Reject keeps an event that cannot be counted.
func (b *Batch) Reject(letter DeadLetter) { b.deadLetters = append(b.deadLetters, letter) }

// Revive removes a dead letter whose event has been added. If it is already gone, Book returns ErrFenced.
func (b *Batch) Revive(deadLetterID int64) { b.revived = append(b.revived, deadLetterID) }

// Advance moves a position together with the batch.
func (b *Batch) Advance(move Move) { b.moves = append(b.moves, move) }

// Events returns how many events have been added.
func (b *Batch) Events() int { return b.events }

// Rows returns how many events need a row of their own. They, not plain views, make a booking slow.
func (b *Batch) Rows() int {
	return len(b.viewsWithID) + len(b.likes) + len(b.orders) + 4*len(b.catalog) + len(b.deadLetters)
}

// productIDs calls need for every product that the batch names.
func (b *Batch) productIDs(need func(string)) {
	for _, id := range b.views.ids {
		need(id)
	}
	for i := range b.viewsWithID {
		need(b.viewsWithID[i].product)
	}
	for i := range b.likes {
		need(b.likes[i].product)
	}
	needItems := func(events []orderEvent) {
		for i := range events {
			for _, item := range events[i].items {
				need(item.ProductID)
			}
		}
	}
	for _, events := range b.orders {
		needItems(events)
	}
	needItems(b.loneOrders)
	for id := range b.catalog {
		need(id)
	}
	for _, id := range b.parents {
		need(id)
	}
}
