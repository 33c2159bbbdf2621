// Package facts holds the rules for orders, refunds, likes and catalog fields. It does no I/O.
//
// A fact is one source's information about an order, a like or a product. What is counted depends only on
// the set of facts, so events can arrive in any order, and dropping a source's facts undoes its import.
package facts

import (
	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Source says where events came from: Kafka, or one file of an import.
type Source int32

// Kafka is the source of all live events. Its facts are never undone.
const Kafka Source = 0

// Import is the sources from the first to the last file of one import. Both are Kafka for live events.
type Import struct {
	First, Last Source
	// Replaces is set by --replace: its files hold the current version of their orders.
	Replaces bool
}

// Shop turns an event's product ids, segment and currency into their stored form.
type Shop struct {
	Products map[string]cells.Product // holds each id that the events name
	Segments *ranking.Segments
	Currency string
}

// Count is what a fact adds to one product's counts, in its series and in the same series of the whole shop.
type Count struct {
	At      int64 // Unix nanoseconds
	Series  ranking.Series
	Product cells.Product
	Counts  ranking.Counts
}

// Outcome says what became of some events.
type Outcome struct {
	Duplicates int
	Conflicts  int // order lines that arrived again, and differed
	Refused    []Refusal
}

// Refusal is an event that changed nothing, and why.
type Refusal struct {
	Event  *event.Event
	Reason error
}
