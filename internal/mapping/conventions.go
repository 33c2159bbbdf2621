package mapping

import (
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
)

// clean applies Blank and Unescape to a value.
func (c *conventions) clean(v event.Value) event.Value {
	switch {
	case slices.Contains(c.Blank, v.Text):
		return event.Value{}
	case c.Unescape && len(v.Text) > 1 && v.Text[0] == '\'' && strings.IndexByte("=+-@\t\r", v.Text[1]) >= 0:
		v.Text = v.Text[1:] // the apostrophe kept a spreadsheet from taking it for a formula
	}
	return v
}

// DiscountsTotals reports whether a table's finalAmount is before its discount.
func (m *Mapping) DiscountsTotals() bool { return m.doc.DiscountFromTotal }

// cancelsWhole reports whether the products that a rule finds in a cancel are only a repeat of the order's.
// Unless the mapping says, that is so where a cancel merely shares them with the record's other events,
// and in Segment's Order Cancelled, which is of a whole order by definition.
func (d *document) cancelsWhole(r rule) bool {
	if d.WholeCancels != nil {
		return *d.WholeCancels
	}
	product := event.ProductID.String()
	shared := len(d.Events) > 1 && len(d.Items) == 0 && d.Fields[product] != nil && r.Fields[product] == nil
	return shared || d.Types["Order Cancelled"] != "" && slices.ContainsFunc(d.Items["each"], func(c choice) bool { return c.From == "properties.products" })
}

// dropCancelledItems keeps a cancel of the whole order from naming a product, which would withdraw only that.
func (r *boundRule) dropCancelledItems(d *event.Draft) {
	if !r.wholeCancels {
		return
	}
	if kind, _ := kindOf(d); kind == event.IsCancel {
		d.Items, d.Values[event.ProductID] = nil, event.Value{}
	}
}
