package mapping

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/event"
)

// record is what values are read from: the row of a table, or else JSON.
type record struct {
	mapping *Mapping

	importer Importer
	table    *Table
	cells    []string
	first    []string // the first row of the group that cells is in

	object  gjson.Result
	outer   gjson.Result // the whole record, when object is an element of it
	headers Headers

	inOnly bool // the conditions of only see every value, so that they cannot ask for each other without end
}

func (r *record) at(c *choice) event.Value {
	h := &r.mapping.written.habits
	if when := h.Only[c.From]; when != nil && !r.inOnly {
		tester := *r
		if tester.inOnly = true; !tester.holds(when) {
			return event.Value{}
		}
	}
	return h.plain(r.written(c))
}

// written returns a value as its source spells it.
func (r *record) written(c *choice) event.Value {
	if r.table != nil {
		v := cell(r.cells, r.table.places[c.column])
		if c.First && v.Blank() && r.first != nil {
			return cell(r.first, r.table.places[c.column])
		}
		return v
	}
	if path, outer := strings.CutPrefix(c.From, "$."); outer {
		return event.ValueOf(find(r.outer, path))
	}
	return event.ValueOf(find(r.object, c.From))
}

func find(object gjson.Result, path string) gjson.Result {
	if path == wholeRecord {
		return object
	}
	return object.Get(path)
}

// cell is absent when it is empty: a table cannot tell "unknown" from "none".
func cell(cells []string, place int) event.Value {
	if place < 0 || cells[place] == "" {
		return event.Value{}
	}
	return text(cells[place])
}

func text(s string) event.Value { return event.Value{Kind: event.Text, Text: s} }

// value returns the first value that is not blank, and the choice that gave it.
// Failing that it returns a blank that was spelled out, which clears a catalog field.
func (r *record) value(from source) (event.Value, *choice) {
	var blank event.Value
	for i := range from {
		c := &from[i]
		if c.When != nil && !r.holds(c.When) {
			continue
		}
		switch v := r.chosen(c); {
		case !v.Blank():
			return v, c
		case v.Kind != event.Absent:
			blank = v
		}
	}
	return blank, nil
}

func (r *record) chosen(c *choice) (v event.Value) {
	switch {
	case c.From != "":
		v = r.at(c)
	case c.Value != nil:
		v = text(*c.Value)
	case c.Join != nil:
		var parts []string
		for _, from := range c.Join {
			if part, _ := r.value(from); !part.Blank() {
				parts = append(parts, part.Text)
			}
		}
		if parts != nil {
			v = text(strings.Join(parts, c.With))
		}
	case r.headers != nil:
		if header := r.headers(c.Header); header != "" {
			v = text(header)
		}
	}
	if v.Blank() {
		return v
	}
	v = c.convertColumn(v)
	v.Text = strings.TrimPrefix(v.Text, c.Strip)
	if meant, listed := c.Translate[v.Text]; listed {
		v = text(meant)
	}
	if c.Lookup != "" && r.table != nil {
		if product, found := r.table.products[reference{c.Lookup, v.Text}]; found {
			v = text(product)
		}
	}
	if c.Divide > 1 {
		v.Text = c.divided(v.Text)
	}
	if c.Digest {
		v = text(digest(v.Text))
	}
	if c.Shorten && len(v.Text) > event.MaxIDBytes {
		end := "~" + digest(v.Text)
		v = text(strings.ToValidUTF8(v.Text[:event.MaxIDBytes-len(end)], "") + end)
	}
	return v
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:16])
}

// split cuts list at each separator that has no backslash before it.
func split(list, separator string) []string {
	var parts []string
	open := false
	for part := range strings.SplitSeq(list, separator) {
		if open {
			last := &parts[len(parts)-1]
			*last = strings.TrimSuffix(*last, `\`) + separator + part
		} else {
			parts = append(parts, part)
		}
		open = strings.HasSuffix(part, `\`)
		if len(parts) > 4*event.MaxCategories {
			break // far past what any event may have
		}
	}
	return parts
}

// fill sets the mapped fields of d. What d holds already stays where the mapping finds nothing.
func (r *record) fill(d *event.Draft, rule *boundRule) {
	r.fillLabels(d, rule.labels)
	for i := range rule.fields {
		field := rule.fields[i].field
		v, c := r.value(rule.fields[i].from)
		switch {
		case c == nil && (v.Kind == event.Absent || !d.Values[field].Blank()):
		case c == nil || c.Split == "" || v.Kind != event.Text:
			d.Values[field] = v
		case field == event.Categories:
			d.Values[field], d.Categories = event.Value{}, split(v.Text, c.Split)
		default:
			d.Values[field] = c.firstPart(v)
		}
	}
}

// firstPart applies Split for a field that has one value.
func (c *choice) firstPart(v event.Value) event.Value {
	if c.Split == "" || v.Kind != event.Text {
		return v
	}
	return text(strings.TrimSpace(split(v.Text, c.Split)[0]))
}
