package seed

import (
	"bufio"
	"errors"
	"fmt"
	"iter"
	"os"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
)

// Encoding formats an event. Seeded text never needs escaping.
type Encoding func(event.Event) []byte

// JSON is shelfrank's own shape.
func JSON(e event.Event) []byte {
	text := append(make([]byte, 0, 256), `{"eventType":"`...)
	text = append(append(text, e.Type...), `","occurredAt":"`...)
	text = append(e.At.AppendFormat(text, time.RFC3339Nano), '"')
	add := func(field event.Field, value string) {
		if value != "" {
			text = append(append(append(text, `,"`...), field.String()...), `":"`...)
			text = append(append(text, value...), '"')
		}
	}
	add(event.EventID, e.ID)
	add(event.ProductID, e.ProductID)
	add(event.UserID, e.UserID)
	add(event.VisitorID, e.Visitor)
	add(event.Currency, e.Currency)
	if e.Segment != "" {
		text = append(text, `,"segment":{`...)
		for label := range e.Segment.Labels() {
			text = fmt.Appendf(text, `"%s":"%s",`, label.Name, label.Value)
		}
		text[len(text)-1] = '}'
	}
	for _, change := range e.Changes {
		switch change.Field {
		case event.InStock:
			text = fmt.Appendf(text, `,"inStock":%s`, change.Text)
		case event.Categories:
			text = fmt.Appendf(text, `,"categories":["%s"]`, change.Text)
		default:
			add(change.Field, change.Text)
		}
	}
	if e.OrderID != "" {
		text = fmt.Appendf(text, `,"payload":{"orderId":"%s","items":[`, e.OrderID)
		for _, item := range e.Items {
			text = fmt.Appendf(text, `{"productId":"%s","quantity":%d,"finalAmount":%s},`, item.ProductID, item.Quantity, item.Amount)
		}
		text = append(text[:len(text)-1], "]}"...)
	}
	return append(text, '}')
}

// ViewColumns is the header for ViewCSV.
const ViewColumns = "productId,occurredAt"

// ViewCSV formats a view as a row.
func ViewCSV(e event.Event) []byte { return e.At.AppendFormat([]byte(e.ProductID+","), time.DateTime) }

// WriteFile writes a header, and then one item on each line.
func WriteFile[T any](path, header string, items iter.Seq[T], format func(T) []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	fmt.Fprintln(out, header)
	for item := range items {
		_, _ = out.Write(append(format(item), '\n')) // Flush reports it
	}
	return errors.Join(out.Flush(), file.Close())
}
