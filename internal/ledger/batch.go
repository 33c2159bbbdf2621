package ledger

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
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

	// The ledger's numbers for signals and segments are known only while booking.
	// Until then a series is given by the indexes into these lists.
	signalTypes    []event.Type
	segments       []ranking.Segment
	segmentIndexes map[ranking.Segment]ranking.Combination

	// Views and the like give their product as an index into this list.
	signalProducts []string
	productIndexes map[string]int32

	plainSignals    signalLists       // with neither an id nor a visitor
	identified      identifiedSignals // with either
	timelessIDs     int               // how many of those need a row in view_ids
	likes           []likeEvent
	orders          map[string][]*event.Event
	ordersWithoutID []*event.Event
	updates         map[string][]*event.Event
	names           map[string]string

	signalTimes, orderTimes coverage

	deadLetters []DeadLetter
	revived     []int64
	moves       []Move
}

// batchSize is how much room a batch starts with.
type batchSize struct{ products, identified, idBytes, likes int }

// NewBatch returns an empty batch of events from source.
func (l *Ledger) NewBatch(source Source) *Batch {
	last := cmp.Or(l.lastBatch.Load(), &batchSize{})
	return &Batch{
		source: source, files: facts.Import{First: source, Last: source}, placer: l.placer(),
		segments: []ranking.Segment{""}, segmentIndexes: map[ranking.Segment]ranking.Combination{},
		likes:          make([]likeEvent, 0, last.likes*9/8),
		identified:     identifiedSignals{make([]identifiedSignal, 0, last.identified*9/8), make([]byte, 0, last.idBytes*9/8)},
		productIndexes: make(map[string]int32, last.products), plainSignals: signalLists{},
		orders: map[string][]*event.Event{}, updates: map[string][]*event.Event{}, names: map[string]string{},
		signalTimes: coverage{}, orderTimes: coverage{},
	}
}

// PartOf names the import that the batch's file belongs to.
func (b *Batch) PartOf(files facts.Import) *Batch {
	b.files = files
	return b
}

// Add adds a valid event. It keeps e's strings and items, but not e.
func (b *Batch) Add(e *event.Event) {
	if e.Kind == 0 {
		panic("ledger: an event that has not been checked would be dropped")
	}
	b.events++
	at, segment := e.At.UnixNano(), b.segmentIndex(e.Segment)
	switch e.Kind {
	case event.IsSignal:
		b.addSignal(e, at, ranking.SeriesOf(b.signalIndex(e.Type), segment))
	case event.IsLike:
		sent := at
		if !e.Origin.Arrived.IsZero() {
			sent = min(at, e.Origin.Arrived.UnixNano())
		}
		b.likes = append(b.likes, likeEvent{e.UserID, e.ProductID, e.Segment, at, sent, e.Type == event.Liked})
	case event.IsOrder, event.IsOrderUpdate, event.IsLineUpdate, event.IsCancel, event.IsRefund:
		if e.OrderID != "" {
			b.orders[e.OrderID] = append(b.orders[e.OrderID], new(*e))
		} else {
			b.orderTimes.note(b.placer.place(at).day, at)
			b.ordersWithoutID = append(b.ordersWithoutID, new(*e))
		}
	case event.IsUpdate:
		b.updates[e.ProductID] = append(b.updates[e.ProductID], new(*e))
	}
}

func (b *Batch) segmentIndex(segment ranking.Segment) ranking.Combination {
	if segment == "" {
		return ranking.WholeShop
	}
	index, known := b.segmentIndexes[segment]
	if !known {
		index = ranking.Combination(len(b.segments))
		b.segments = append(b.segments, segment)
		b.segmentIndexes[segment] = index
	}
	return index
}

func (b *Batch) signalIndex(eventType event.Type) ranking.SignalNumber {
	index := slices.Index(b.signalTypes, eventType)
	if index < 0 {
		index = len(b.signalTypes)
		b.signalTypes = append(b.signalTypes, eventType)
	}
	return ranking.SignalNumber(index)
}

func (b *Batch) addSignal(e *event.Event, at int64, series ranking.Series) {
	hour, day := b.placer.hourAndDay(at)
	where := seriesPlace{place{b.placer.kept(hour), day}, series}
	b.signalTimes.note(day, at)
	product, known := b.productIndexes[e.ProductID]
	if !known {
		id := strings.Clone(e.ProductID) // copies lie close together in memory, which makes every later lookup faster
		product = int32(len(b.signalProducts))
		b.signalProducts = append(b.signalProducts, id)
		b.productIndexes[id] = product
	}
	if e.ID == "" && e.Visitor == "" {
		b.plainSignals.add(where, product)
		return
	}
	b.identified.addEvent(e, identifiedSignal{hour: hour, product: product, where: where})
	if e.Timeless && e.ID != "" {
		b.timelessIDs++
	}
}

// Name gives a product a name that is used while the catalog has none for it.
// The name must be valid text within event.MaxNameBytes.
func (b *Batch) Name(productID, name string) { b.names[productID] = name }

// Reject keeps an event that cannot be counted.
func (b *Batch) Reject(letter DeadLetter) { b.deadLetters = append(b.deadLetters, letter) }

// Revive removes a dead letter whose event has been added. If it is already gone, Book returns ErrFenced.
func (b *Batch) Revive(deadLetterID int64) { b.revived = append(b.revived, deadLetterID) }

// Advance moves a position together with the batch.
func (b *Batch) Advance(move Move) { b.moves = append(b.moves, move) }

// Events returns how many events have been added.
func (b *Batch) Events() int { return b.events }

// Rows returns about how much work the batch is, in rows written. Views add little to that.
func (b *Batch) Rows() int {
	return len(b.identified.signals)/16 + b.timelessIDs + len(b.likes) + len(b.orders) + 4*(len(b.updates)+len(b.names)) + len(b.deadLetters)
}

// eachOtherProduct visits the id of each product that the batch's likes, orders and catalog updates name.
func (b *Batch) eachOtherProduct(visit func(id string)) {
	for i := range b.likes {
		visit(b.likes[i].product)
	}
	visitItems := func(events []*event.Event) {
		for _, e := range events {
			for _, item := range e.Items {
				if item.ProductID != "" { // a deleted line may name none
					visit(item.ProductID)
				}
			}
		}
	}
	for _, events := range b.orders {
		visitItems(events)
	}
	visitItems(b.ordersWithoutID)
	for id := range b.names {
		visit(id)
	}
	for id, updates := range b.updates {
		visit(id)
		for _, e := range updates {
			for _, change := range e.Changes {
				if change.Field == event.ParentID && change.Text != "" {
					visit(change.Text)
				}
			}
		}
	}
}

// Rejected returns the dead letters that the batch would leave.
func (b *Batch) Rejected() []DeadLetter { return b.deadLetters }
