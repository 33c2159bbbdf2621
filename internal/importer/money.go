package importer

import (
	"fmt"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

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
