package importer

import (
	"fmt"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
)

// What the summary says of rows that count by a rule which their file does not state.
const (
	noteEmptyQuantity = "with an empty quantity, which adds no unit"
	noteNoQuantity    = "without a quantity, counted as one unit (see --column quantity=HEADER)"
	noteNoPrice       = "without a price, earning no revenue (see --column unitPrice=HEADER or finalAmount=HEADER)"
	noteOtherPrice    = "without a price, earning no revenue: to read %q as one, pass --column %s=%q, or %s=%[3]q for a line's total"
	noteNoUnits       = "with a quantity of 0, whose amount is no revenue"
	noteFinalDiscount = "with a finalAmount, from which the discount is not taken again"
	noteNoOrderID     = "without an order id, each an order of its own (see --column orderId=HEADER)"
	notePartialCancel = "cancelling only the products named; a cancel of the whole order names none"
	noteCatalogTime   = "with an occurredAt, which a catalog ignores: every row has the time of its import"
)

// noteOrder counts what the rules have filled in or passed over in a valid event of an order.
func (c *checker) noteOrder(d *event.Draft, e *event.Event) {
	switch {
	case e.Kind == event.IsCancel && len(e.Items) > 0:
		c.Note(notePartialCancel)
	case e.OrderID == "":
		c.Note(noteNoOrderID)
	}
	if e.Kind == event.IsCancel || e.Kind == event.IsRefund || len(e.Items) == 0 {
		return
	}
	for _, item := range e.Items {
		if e.Type == event.Ordered && isFree(item) {
			c.Free++
		}
	}
	if len(d.Items) == 0 {
		c.noteLine(d.Values[:], "")
	}
	for i := range d.Items {
		c.noteLine(d.Items[i][:], "items.")
	}
}

func (c *checker) noteLine(line []event.Value, path string) {
	quantity, priced := line[event.Quantity], !line[event.FinalAmount].Blank() || !line[event.UnitPrice].Blank()
	switch {
	case isEmptyCell(quantity):
		c.Note(noteEmptyQuantity)
	case quantity.Blank():
		c.Note(noteNoQuantity)
	case isZero(quantity) && !isZero(line[event.FinalAmount]):
		c.Note(noteNoUnits)
	}
	if !isZero(line[event.Discount]) && !line[event.FinalAmount].Blank() {
		c.Note(noteFinalDiscount)
	}
	if priced {
		return
	}
	for _, field := range [...]event.Field{event.Price, event.Amount} {
		if int(field) < len(line) && !line[field].Blank() {
			c.Note(c.otherPriceNote(field, path))
			return
		}
	}
	c.Note(noteNoPrice)
}

func isEmptyCell(v event.Value) bool { return v.Blank() && v.Kind == event.Text }

func isZero(v event.Value) bool { return !strings.ContainsAny(v.Text, "123456789") }

// otherPriceNote names a column that looks like a price, but does not say whether of one unit or of all.
func (c *checker) otherPriceNote(field event.Field, path string) string {
	if c.priceNote == "" {
		name := field.String()
		if c.file.columns != nil {
			name = c.file.columns.Column(field)
		}
		c.priceNote = fmt.Sprintf(noteOtherPrice, name, path+event.UnitPrice.String(), name, path+event.FinalAmount.String())
	}
	return c.priceNote
}
