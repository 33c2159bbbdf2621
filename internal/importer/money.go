package importer

import (
	"fmt"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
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
