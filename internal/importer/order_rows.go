package importer

import (
	"fmt"
	"slices"
	"strings"
	"time"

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

const skippedFree = "priced 0"

// prefixOrder makes the order id that of one store. An id that the rules reject is left for them.
func (c *checker) prefixOrder(d *event.Draft) {
	id := &d.Values[event.OrderID]
	if c.file.orderPrefix == "" || id.Blank() || id.Kind != event.Text && id.Kind != event.Number {
		return
	}
	if id.Kind == event.Number {
		whole, fraction, _ := strings.Cut(id.Text, ".")
		if strings.Trim(fraction, "0") != "" || strings.ContainsAny(whole, "eE") {
			return
		}
		id.Text = whole
	}
	*id = event.Value{Kind: event.Text, Text: c.file.orderPrefix + id.Text}
}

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
	if isGathered(e) {
		c.orderLines += len(e.Items)
	}
	if c.emptyQuantities = c.emptyQuantities || e.Items[0].NoQuantity; len(d.Items) == 0 {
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

// keepPriced counts the lines that are priced 0, and reports whether any line is left to book.
func (c *checker) keepPriced(e *event.Event) bool {
	lines := len(e.Items)
	free := func(item event.Item) bool { return item.Amount == 0 }
	if !c.SkipFree {
		for _, item := range e.Items {
			if free(item) {
				c.Free++
			}
		}
		return true
	}
	if e.Items = slices.DeleteFunc(e.Items, free); len(e.Items) < lines {
		c.Skipped.add(skippedFree, lines-len(e.Items))
	}
	return len(e.Items) > 0
}

// keepRejected applies --skip-free to an order whose time or currency was rejected, because
// a replay of its dead letter does not. It reports whether any line is left.
func (c *checker) keepRejected(d *event.Draft, at time.Time) bool {
	if !c.SkipFree {
		return true
	}
	later := event.Rules{Calendar: c.rules.Calendar, Now: at, File: true}
	e, err := later.Check(d, at)
	if err != nil || e.Type != event.Ordered {
		return true
	}
	lines := len(e.Items)
	if c.keepPriced(&e) && len(e.Items) < lines {
		*d = *e.Draft(c.rules.Calendar.Zone)
	}
	return len(e.Items) > 0
}
