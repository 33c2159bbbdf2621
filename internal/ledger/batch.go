package ledger

import (
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
)

// Source says where events came from: Kafka, or one file of an import.
type Source = facts.Source

// Kafka is the source of all live events.
const Kafka = facts.Kafka

// Batch gathers events for one transaction. Building it takes no lock and no I/O,
// and Book leaves it as it is, so a failed booking can be tried again.
type Batch struct {
	source Source
	files  facts.Import
	placer placer
	events int

	views       plainViews
	viewsWithID []viewWithID
	likes       []likeEvent
	orders      map[string][]*event.Event
	loneOrders  []*event.Event // without an id
	catalog     map[string][]facts.Value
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
		files:   facts.Import{First: source, Last: source},
		placer:  l.placer(),
		orders:  map[string][]*event.Event{},
		catalog: map[string][]facts.Value{},

		viewTimes:      coverage{},
		loneOrderTimes: coverage{},
	}
}

// PartOf names the import that the batch's file belongs to.
func (b *Batch) PartOf(files facts.Import) *Batch {
	b.files = files
	return b
}

// Add adds a valid event. It keeps e's strings and items, but not e.
func (b *Batch) Add(e *event.Event) {
	b.events++
	at := e.At.UnixNano()
	switch e.Type {
	case event.Viewed:
		b.addView(e, at)
	case event.Liked, event.Unliked:
		b.likes = append(b.likes, likeEvent{e.UserID, e.ProductID, facts.Like{Source: b.source, At: at, Liked: e.Type == event.Liked}})
	case event.Ordered, event.Cancelled, event.Refunded:
		kept := *e
		if e.OrderID == "" {
			b.loneOrderTimes.note(b.placer.place(at).day, at)
			b.loneOrders = append(b.loneOrders, &kept)
		} else {
			b.orders[e.OrderID] = append(b.orders[e.OrderID], &kept)
		}
	case event.Updated:
		b.catalog[e.ProductID] = facts.ValuesOf(b.catalog[e.ProductID], b.source, e)
		for _, change := range e.Changes {
			if change.Field == event.ParentID && change.Text != "" {
				b.parents = append(b.parents, change.Text)
			}
		}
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
	b.catalog[productID] = append(b.catalog[productID], facts.Value{Source: b.source, Field: facts.FallbackName, Text: name})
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
	needItems := func(events []*event.Event) {
		for i := range events {
			for _, item := range events[i].Items {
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
