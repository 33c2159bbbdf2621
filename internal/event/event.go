// Package event says what a valid event is. Kafka records, HTTP batches and
// files all become a Draft, and Rules.Check turns that into an Event or a Rejection.
package event

import (
	"fmt"
	"time"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Limits on one event.
const (
	MaxBytes           = 1 << 20
	MaxNesting         = 64
	MaxItems           = 10_000
	MaxIDBytes         = 128
	MaxQuantity        = 1_000_000_000
	MaxNameBytes       = 2048 // a product name, a brand or a category path
	MaxAttributesBytes = 4096
	MaxURLBytes        = 8192
	MaxCategories      = 256
	MaxLevels          = 16 // of one category path; each level is a board
	MaxAhead           = time.Hour
)

// Type is the eventType of an event.
type Type string

// The event types that have rules of their own. Those of further signals are in ranking.BuiltInSignals, or the shop's.
const (
	Viewed       Type = "PRODUCT_VIEWED"
	Liked        Type = "PRODUCT_LIKED"
	Unliked      Type = "PRODUCT_UNLIKED"
	Ordered      Type = "ORDER_CREATED"
	OrderUpdated Type = "ORDER_UPDATED"
	LineUpdated  Type = "ORDER_LINE_UPDATED"
	Cancelled    Type = "ORDER_CANCELLED"
	Expired      Type = "ORDER_EXPIRED"
	Refunded     Type = "ORDER_REFUNDED"
	Updated      Type = "PRODUCT_UPDATED"
)

// Kind says by which rules an event is checked and counted. The linter keeps every switch on it complete.
type Kind uint8

// The kinds of event.
const (
	IsSignal Kind = iota + 1 // a view, or another signal that counts as one does
	IsLike                   // or an unlike
	IsOrder
	IsOrderUpdate
	IsLineUpdate
	IsCancel
	IsRefund
	IsUpdate // of the catalog
)

var kinds = map[Type]Kind{
	Liked: IsLike, Unliked: IsLike, Ordered: IsOrder, Cancelled: IsCancel, Expired: IsCancel, Refunded: IsRefund, Updated: IsUpdate,
	OrderUpdated: IsOrderUpdate, LineUpdated: IsLineUpdate,
}

// OfOrder reports whether events of the kind belong to an order, and can have items.
func (k Kind) OfOrder() bool { return k >= IsOrder && k <= IsRefund }

// Event is a valid event. Which fields are set depends on Kind.
type Event struct {
	Type      Type
	Kind      Kind
	Segment   ranking.Segment
	ID        string
	At        time.Time
	Timeless  bool // it names no time, so At is that of its arrival
	ProductID string
	UserID    string // of a like
	Visitor   string // of a view or another signal
	OrderID   string // empty only for an order in a file, which is then an order of its own
	LineID    string
	PlacedAt  time.Time // of an update of an order or a line, if it says
	Currency  string
	Items     []Item   // one for each product; nil in an update that leaves the lines as they are, and in a cancel or refund of the whole order
	Changes   []Change // of a catalog update
	// Row marks one row of a file. The rows of one order or refund add up,
	// where two messages would be duplicates.
	Row bool
	// Origin is set by the event's reader, for a dead letter should the ledger refuse it.
	Origin Origin
}

// Origin is where an event was read.
type Origin struct {
	Stream    string    // a topic, or a file's name
	Partition int32     // InFile for a file
	Offset    int64     // or a file's line
	Arrived   time.Time // of a Kafka record
}

// InFile is the Partition of an event from a file.
const InFile = -1

// String spells o as "order-events/2@1057" or "orders.csv:14".
func (o Origin) String() string {
	if o.Partition == InFile {
		return fmt.Sprintf("%s:%d", o.Stream, o.Offset)
	}
	return fmt.Sprintf("%s/%d@%d", o.Stream, o.Partition, o.Offset)
}

// Item is one product of an order or a refund.
type Item struct {
	ProductID string
	Quantity  int64
	Amount    ranking.Decimal
	// Unpriced is how many of a refund's units came with no amount. They refund their share of the order's.
	Unpriced int64
	// NoQuantity marks a row whose quantity cell is empty. It adds its amount to the product's other rows, and no unit.
	NoQuantity bool
}

// Change sets one catalog field. An empty Text clears it. A price is a decimal,
// a flag is "true" or "false", a time is RFC 3339 in UTC, and categories stand one on a line.
type Change struct {
	Field Field
	Text  string
}

// Rejection says why an event cannot be counted.
type Rejection struct {
	Field  string // the field at fault, if there is one
	Reason string
}

func (r *Rejection) Error() string {
	if r.Field == "" {
		return r.Reason
	}
	return r.Field + " " + r.Reason
}

func reject(field Field, format string, args ...any) error {
	return &Rejection{Field: field.String(), Reason: fmt.Sprintf(format, args...)}
}

// UnknownType is the error for a well-formed event of a type that the shop does not count.
type UnknownType struct{ Name string }

func (u *UnknownType) Error() string { return fmt.Sprintf("eventType %.64q is unknown", u.Name) }
