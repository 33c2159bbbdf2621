package mapping

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
)

// OwnShape spells d as shelfrank's own JSON, which event.Draft.ReadJSON reads back.
func OwnShape(d *event.Draft) []byte {
	object := objectOf(d.Values[:])
	if d.Categories != nil {
		object[event.Categories.String()] = d.Categories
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

func objectOf(values []event.Value) map[string]any {
	object := map[string]any{}
	for field, v := range values {
		switch name := event.Field(field).String(); {
		case v.Kind == event.Absent:
		case v.Kind == event.Null:
			object[name] = nil
		case v.Kind != event.Text && json.Valid([]byte(v.Text)):
			object[name] = json.RawMessage(v.Text)
		default:
			object[name] = v.Text
		}
	}
	return object
}

// DraftOf returns a draft that says what e says, for showing it.
func DraftOf(e *event.Event, zone *time.Location) *event.Draft {
	var d event.Draft
	for field, value := range map[event.Field]string{
		event.EventType: string(e.Type), event.EventID: e.ID, event.ProductID: e.ProductID, event.UserID: e.UserID, event.OrderID: e.OrderID,
	} {
		if value != "" {
			d.Values[field] = text(value)
		}
	}
	if !e.At.IsZero() {
		d.Values[event.OccurredAt] = text(e.At.In(zone).Format(time.RFC3339Nano))
	}
	for _, item := range e.Items {
		line := event.DraftItem{event.ProductID: text(item.ProductID), event.Quantity: {Kind: event.Number, Text: strconv.FormatInt(item.Quantity, 10)}}
		if item.Unpriced == 0 {
			line[event.FinalAmount] = event.Value{Kind: event.Number, Text: item.Amount.String()}
		}
		d.Items = append(d.Items, line)
	}
	for _, change := range e.Changes {
		switch v := &d.Values[change.Field]; {
		case change.Text == "":
			v.Kind = event.Null
		case change.Field == event.Categories:
			d.Categories = strings.Split(change.Text, "\n")
		case change.Field == event.Price:
			*v = event.Value{Kind: event.Number, Text: change.Text}
		case change.Field == event.Hidden || change.Field == event.InStock:
			*v = event.Value{Kind: event.Bool, Text: change.Text}
		default:
			*v = text(change.Text)
		}
	}
	return &d
}
