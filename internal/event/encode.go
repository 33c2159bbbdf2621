package event

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// OwnShapeHeader marks a Kafka record or a dead letter that is in shelfrank's own shape, whatever its topic's mapping.
const OwnShapeHeader = "shelfrank-own-shape"

// JSON spells d in shelfrank's own shape, which ReadJSON reads back.
func (d *Draft) JSON() []byte {
	object := objectOf(d.Values[:])
	if d.Categories != nil {
		object[Categories.String()] = d.Categories
	}
	if len(d.Labels) > 0 {
		segment := map[string]any{}
		for name, v := range d.labels() {
			segment[name] = v.spelled()
		}
		object[Segment.String()] = segment
	}
	if d.Items != nil {
		items := make([]map[string]any, len(d.Items))
		for i := range d.Items {
			items[i] = objectOf(d.Items[i][:])
		}
		object["items"] = items
	}
	var spelled strings.Builder
	encoder := json.NewEncoder(&spelled)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(object) // raw values were checked by objectOf
	return []byte(strings.TrimSuffix(spelled.String(), "\n"))
}

func objectOf(values []Value) map[string]any {
	object := map[string]any{}
	for field, v := range values {
		if v.Kind != Absent {
			object[Field(field).String()] = v.spelled()
		}
	}
	return object
}

// spelled returns what encodes as v.
func (v Value) spelled() any {
	switch {
	case v.Kind == Null:
		return nil
	case v.Kind != Text && json.Valid([]byte(v.Text)):
		return json.RawMessage(v.Text)
	}
	return v.Text
}

// Draft returns a draft from which the rules make e again. Its times are written in zone.
func (e *Event) Draft(zone *time.Location) *Draft {
	var d Draft
	for field, text := range map[Field]string{
		EventType: string(e.Type), EventID: e.ID, ProductID: e.ProductID, UserID: e.UserID, VisitorID: e.Visitor, OrderID: e.OrderID, LineID: e.LineID, Currency: e.Currency,
	} {
		if text != "" {
			d.Values[field] = Value{Text, text}
		}
	}
	if !e.At.IsZero() {
		d.Values[OccurredAt] = Value{Text, e.At.In(zone).Format(time.RFC3339Nano)}
	}
	if !e.PlacedAt.IsZero() {
		d.Values[PlacedAt] = Value{Text, e.PlacedAt.In(zone).Format(time.RFC3339Nano)}
	}
	if e.Items != nil {
		d.Items = []DraftItem{}
	}
	for l := range e.Segment.Labels() {
		d.Labels = append(d.Labels, DraftLabel{l.Name, Value{Text, l.Value}})
	}
	for _, item := range e.Items {
		d.Items = append(d.Items, item.lines()...)
	}
	if e.Row && len(d.Items) == 1 {
		// Only in this shape is it read as a row again, which adds to the other rows of its order.
		d.Items[0][Currency] = d.Values[Currency]
		copy(d.Values[:], d.Items[0][:])
		d.Items = nil
	}
	for _, change := range e.Changes {
		switch v := &d.Values[change.Field]; {
		case change.Text == "":
			v.Kind = Null
		case change.Field == Categories:
			d.Categories = strings.Split(change.Text, "\n")
		case change.Field == Attributes:
			*v = Value{Nested, change.Text}
		case change.Field == Price:
			*v = Value{Number, change.Text}
		case change.Field == Hidden || change.Field == InStock:
			*v = Value{Bool, change.Text}
		default:
			*v = Value{Text, change.Text}
		}
	}
	return &d
}

// lines returns a line for the units that have no amount, and one for the others, unless there are none.
func (item Item) lines() (lines []DraftItem) {
	add := func(units int64, amount Value) {
		quantity := Value{Number, strconv.FormatInt(units, 10)}
		if item.NoQuantity {
			quantity = Value{Kind: Text} // a quantity of 0 would void the amount
		}
		lines = append(lines, DraftItem{ProductID: {Text, item.ProductID}, Quantity: quantity, FinalAmount: amount})
	}
	if item.Unpriced != 0 {
		add(item.Unpriced, Value{})
	}
	if item.Unpriced == 0 || item.Quantity > item.Unpriced || item.Amount != 0 {
		add(item.Quantity-item.Unpriced, Value{Number, item.Amount.String()})
	}
	return lines
}
