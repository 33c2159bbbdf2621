// Package oracle restates shelfrank's counting and ranking rules in the plainest way, for tests to compare
// the real pipeline with. It shares no code with that pipeline, holds every event in memory and
// computes with exact fractions, except for the decay of lists.
package oracle

import (
	"encoding/json"
	"maps"
	"strconv"
	"time"
)

// The event types.
const (
	Viewed       = "PRODUCT_VIEWED"
	Carted       = "PRODUCT_CARTED"
	Shared       = "PRODUCT_SHARED" // of the shop's own signal, share
	Liked        = "PRODUCT_LIKED"
	Unliked      = "PRODUCT_UNLIKED"
	Ordered      = "ORDER_CREATED"
	OrderUpdated = "ORDER_UPDATED"
	LineUpdated  = "ORDER_LINE_UPDATED"
	Cancelled    = "ORDER_CANCELLED"
	Expired      = "ORDER_EXPIRED"
	Refunded     = "ORDER_REFUNDED"
	Updated      = "PRODUCT_UPDATED"
)

// furtherSignals names the signals that count as views do, by their event types.
var furtherSignals = map[string]string{Carted: "cart", Shared: "share"}

// Event is a valid event.
type Event struct {
	Source   string // the import that brought it, or empty for Kafka
	Row      bool   // one row of a file, with at most one item
	Type     string
	ID       string
	At       time.Time
	Product  string
	User     string
	Visitor  string
	Order    string
	Line     string
	PlacedAt time.Time
	Items    []Item // nil for none named, which is not the same as an empty list
	Discount string // on all the items
	Segment  Segment
	Currency string
	// Fields are those of a catalog update, by their JSON names. A value is a string, a []string, a bool, or nil to clear.
	Fields map[string]any
	// Spelling chooses among the equivalent ways to write the event as JSON.
	Spelling uint8
}

// CountsAsView reports whether e is a view, a cart or a share.
func (e Event) CountsAsView() bool { return e.Type == Viewed || furtherSignals[e.Type] != "" }

// kind is the type, but takes an expiry for a cancel.
func (e Event) kind() string {
	if e.Type == Expired {
		return Cancelled
	}
	return e.Type
}

func (e Event) takesBack() bool { return e.Type == Refunded || e.kind() == Cancelled }

// Item is a line of an order or a refund. Numbers are decimal text, and empty when absent.
type Item struct{ Product, Quantity, FinalAmount, UnitPrice, Discount string }

// The bits of Event.Spelling.
const (
	underPayload = 1 << iota
	bareNumbers
	unixTime
	foreignOffset
)

// JSON returns the event as a Kafka record.
func (e Event) JSON() string {
	body := map[string]any{}
	maps.Copy(body, e.Fields)
	e.spell(body, map[string]string{
		"productId": e.Product, "userId": e.User, "visitorId": e.Visitor, "orderId": e.Order, "lineId": e.Line,
		"currency": e.Currency, "discount": e.Discount, "placedAt": e.timeText(e.PlacedAt),
	})
	if e.Segment != nil {
		body["segment"] = e.Segment
	}
	lines := []map[string]any{}
	if e.Items != nil && len(e.Items) == 0 {
		body["items"] = lines
	}
	for _, item := range e.Items {
		line := body
		if !e.Row && e.Type != LineUpdated {
			line = map[string]any{}
			lines = append(lines, line)
			body["items"] = lines
		}
		e.spell(line, map[string]string{"productId": item.Product, "quantity": item.Quantity, "finalAmount": item.FinalAmount, "unitPrice": item.UnitPrice, "discount": item.Discount})
	}

	record := body
	if e.Spelling&underPayload != 0 {
		record = map[string]any{"payload": body}
	}
	e.spell(record, map[string]string{"eventType": e.Type, "eventId": e.ID, "occurredAt": e.timeText(e.At)})
	text, err := json.Marshal(record)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func (e Event) spell(object map[string]any, fields map[string]string) {
	for name, text := range fields {
		_, err := strconv.ParseFloat(text, 64)
		switch {
		case text == "":
		case e.Spelling&bareNumbers != 0 && err == nil && json.Valid([]byte(text)):
			object[name] = json.Number(text)
		default:
			object[name] = text
		}
	}
}

func (e Event) timeText(at time.Time) string {
	switch {
	case at.IsZero():
		return ""
	case e.Spelling&unixTime != 0:
		return strconv.FormatInt(at.UnixMicro(), 10)
	case e.Spelling&foreignOffset != 0:
		return at.In(time.FixedZone("", 9*3600)).Format(time.RFC3339Nano)
	}
	return at.UTC().Format(time.RFC3339Nano)
}
