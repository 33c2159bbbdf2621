package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// roundedID is what a spreadsheet makes of a long number, dropping its last digits.
var roundedID = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)

var lineNumbers = []event.Field{event.Quantity, event.FinalAmount, event.UnitPrice, event.Discount}

// respell rewrites a row's numbers, flags and further times as the rules read them.
func (c *checker) respell(d *event.Draft) error {
	for _, field := range [...]event.Field{event.ProductID, event.OrderID, event.ParentID} {
		if id := d.Values[field].Text; len(id) > 6 && id[len(id)-3] == '+' && roundedID.MatchString(id) {
			return c.unreadable(field.String(), id, errors.New("is a long id that a spreadsheet has rounded: export the column as text"))
		}
	}
	var (
		numbers []event.Field
		fault   error
	)
	switch event.Type(d.Values[event.EventType].Text) {
	case event.OrderUpdated, event.LineUpdated:
		numbers, fault = lineNumbers, c.respellTime(d, event.PlacedAt)
	case event.Ordered, event.Refunded, event.Cancelled, event.Expired:
		numbers = lineNumbers
	case event.Updated:
		numbers, fault = []event.Field{event.Price}, c.respellTime(d, event.LaunchedAt)
		for _, field := range [...]event.Field{event.Hidden, event.InStock} {
			d.Values[field].Text = sheet.Flag(d.Values[field].Text)
		}
	default: // views, likes and other signals have no numbers
	}
	for _, field := range numbers {
		if spelled := d.Values[field].Text; spelled != "" {
			// All are read, since a later one may hold the clue to an earlier.
			if number, err := c.values.Number(spelled); err != nil {
				fault = cmp.Or(fault, c.unreadable(field.String(), spelled, err))
			} else if number != spelled {
				d.Values[field].Text, fault = number, cmp.Or(fault, c.takeCurrency(d, field, spelled))
			}
		}
	}
	if c.Mapping.DiscountsTotals() {
		fault = cmp.Or(fault, c.discountTotal(d))
	}
	return fault
}

func (c *checker) respellTime(d *event.Draft, field event.Field) error {
	v := &d.Values[field]
	if v.Blank() {
		return nil
	}
	at, err := c.values.Time(v.Text)
	if err != nil {
		return c.unreadable(field.String(), v.Text, err)
	}
	v.Text = at.Format(time.RFC3339Nano)
	return nil
}

// takeCurrency gives a row the currency that an amount such as 10.00 EUR names, so that it is not counted as the shop's.
func (c *checker) takeCurrency(d *event.Draft, field event.Field, spelled string) error {
	named, stated := sheet.Currency(spelled), &d.Values[event.Currency]
	switch {
	case named == "" || field == event.Quantity:
	case stated.Blank():
		*stated = event.Value{Kind: event.Text, Text: named}
	case !strings.EqualFold(stated.Text, named):
		return c.unreadable(field.String(), spelled, fmt.Errorf("is in %s, but the row's currency is %.10s", named, stated.Text))
	}
	return nil
}

// discountTotal takes a row's discount, whichever its sign, off the size of its finalAmount.
// If the discount is the larger, a sale is left with a negative amount, which the rules reject.
func (c *checker) discountTotal(d *event.Draft) error {
	total, discount := &d.Values[event.FinalAmount], &d.Values[event.Discount]
	amount, _, err := ranking.ParseDecimal(total.Text)
	if err != nil || discount.Blank() {
		return nil // the rules judge the amount
	}
	off, _, err := ranking.ParseDecimal(discount.Text)
	if err != nil {
		return c.unreadable(event.Discount.String(), discount.Text, err)
	}
	if (off < 0) != (amount < 0) {
		off = -off
	}
	total.Text, *discount = (amount - off).String(), event.Value{}
	return nil
}
