package mapping

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
)

func (m *Mapping) compileHabits() {
	for _, named := range [...]map[string]conditions{m.written.Only, m.written.Notes} {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			m.noteConditions(named[name])
		}
	}
}

// plain returns a value without what its source writes around it, or in place of none.
func (h *habits) plain(v event.Value) event.Value {
	switch {
	case slices.Contains(h.Blank, v.Text):
		return event.Value{}
	case h.Unescape && len(v.Text) > 1 && v.Text[0] == '\'' && strings.IndexByte("=+-@\t\r", v.Text[1]) >= 0:
		v.Text = v.Text[1:] // the apostrophe kept a spreadsheet from taking it for a formula
	}
	return v
}

// DiscountsTotals reports whether a table's finalAmount is before its discount.
func (m *Mapping) DiscountsTotals() bool { return m.written.DiscountFromTotal }

// cancelsWhole reports whether the products that a rule finds in a cancel are only a repeat of the order's.
// Unless the mapping says, that is so where a cancel merely shares them with the record's other events,
// and in Segment's Order Cancelled, which is of a whole order by definition.
func (f *file) cancelsWhole(r rule) bool {
	if f.WholeCancels != nil {
		return *f.WholeCancels
	}
	product := event.ProductID.String()
	shared := len(f.Events) > 1 && len(f.Items) == 0 && f.Fields[product] != nil && r.Fields[product] == nil
	return shared || f.Types["Order Cancelled"] != "" && slices.ContainsFunc(f.Items["each"], func(c choice) bool { return c.From == "properties.products" })
}

// settleCancel keeps a cancel of the whole order from naming a product, which would withdraw only that.
func (r *boundRule) settleCancel(d *event.Draft) {
	if !r.wholeCancels {
		return
	}
	if kind, _ := kindOf(d); kind == event.IsCancel {
		d.Items, d.Values[event.ProductID] = nil, event.Value{}
	}
}

// places returns how many places dividing moves the decimal mark.
func (c *choice) places() int { return len(strconv.Itoa(c.Divide)) - 1 }

func (c *choice) check() error {
	if c.Divide != 0 && float64(c.Divide) != math.Pow10(c.places()) {
		return fmt.Errorf("divide must be a power of ten, such as 100, not %d", c.Divide)
	}
	return nil
}

// divided gives a number an exponent, which is exact and needs no knowledge of its decimal mark.
func (c *choice) divided(number string) string {
	const digits = "0123456789"
	end := strings.LastIndexAny(number, digits) + 1
	if end == 0 {
		return number // the rules say that it is no number
	}
	mantissa, exponent := number[:end], 0
	if at := strings.LastIndexAny(mantissa, "eE"); at > 0 && strings.IndexByte(digits, mantissa[at-1]) >= 0 {
		if written, err := strconv.Atoi(mantissa[at+1:]); err == nil {
			mantissa, exponent = mantissa[:at], written
		}
	}
	return mantissa + "e" + strconv.Itoa(exponent-c.places()) + number[end:]
}
