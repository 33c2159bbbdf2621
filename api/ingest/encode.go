package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// wireEvent is shelfrank's own shape, so the consumer reads it whatever shape was posted.
type wireEvent struct {
	Type      event.Type     `json:"eventType"`
	ID        string         `json:"eventId,omitempty"`
	At        time.Time      `json:"occurredAt"`
	ProductID string         `json:"productId,omitempty"`
	UserID    string         `json:"userId,omitempty"`
	OrderID   string         `json:"orderId,omitempty"`
	Currency  string         `json:"currency,omitempty"`
	Items     []wireItem     `json:"items,omitempty"`
	Changes   map[string]any `json:"payload,omitempty"`
}

type wireItem struct {
	ProductID string           `json:"productId"`
	Quantity  int64            `json:"quantity"`
	Amount    *ranking.Decimal `json:"finalAmount,omitempty"`
}

// encode spells e so that event.Rules.Parse gives it back.
func encode(e event.Event) []byte {
	wire := wireEvent{Type: e.Type, ID: e.ID, At: e.At.UTC(), ProductID: e.ProductID, UserID: e.UserID, OrderID: e.OrderID, Currency: e.Currency}
	for _, item := range e.Items {
		wire.Items = append(wire.Items, lines(item)...)
	}
	if len(e.Changes) > 0 {
		wire.Changes = make(map[string]any, len(e.Changes))
	}
	for _, change := range e.Changes {
		wire.Changes[change.Field.String()] = changedValue(change)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(wire) // no field of a valid event can fail
	return bytes.TrimSpace(text.Bytes())
}

// lines splits the sums that one line cannot say: a refund with units that have no
// amount, and a sale and a return whose quantity and amount have opposite signs.
func lines(item event.Item) []wireItem {
	id, priced := item.ProductID, item.Quantity-item.Unpriced
	switch {
	case item.Unpriced > 0 && priced == 0 && item.Amount == 0:
		return []wireItem{{id, item.Unpriced, nil}}
	case item.Unpriced > 0:
		return []wireItem{{id, item.Unpriced, nil}, {id, priced, &item.Amount}}
	case priced > 0 && item.Amount < 0, priced < 0 && item.Amount > 0:
		return []wireItem{{id, priced, nil}, {id, 0, &item.Amount}}
	}
	return []wireItem{{id, priced, &item.Amount}}
}

func changedValue(change event.Change) any {
	switch {
	case change.Text == "":
		return nil
	case change.Field == event.Categories:
		return strings.Split(change.Text, "\n")
	case change.Field == event.Price || change.Field == event.Hidden || change.Field == event.InStock:
		return json.RawMessage(change.Text)
	}
	return change.Text
}

// fits refuses an event that was within the limit as it was posted, but not as it would be sent on.
func fits(e event.Event) error {
	const reserve = 100 // for another arrival time
	if len(e.Items) == 0 && len(e.Changes) == 0 {
		return nil
	}
	if size := len(encode(e)) + reserve; size > event.MaxBytes {
		return fmt.Errorf("the event has %d bytes with its defaults filled in; the limit is %d", size, event.MaxBytes)
	}
	return nil
}
