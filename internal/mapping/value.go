package mapping

import (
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

	inOnly bool // set while a condition of Only is tested, which skips Only so that it cannot recurse
}

// column returns the value of a choice's column or path, after the source's conventions.
func (r *record) column(c *choice) event.Value {
	doc := &r.mapping.doc
	if when := doc.Only[c.From]; when != nil && !r.inOnly {
		tester := *r
		if tester.inOnly = true; !tester.holds(when) {
			return event.Value{}
		}
	}
	return doc.clean(r.raw(c))
}

// raw returns a value as its source spells it.
func (r *record) raw(c *choice) event.Value {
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

// chosen returns the value of one choice, converted.
func (r *record) chosen(c *choice) (v event.Value) {
	switch {
	case c.From != "":
		v = r.column(c)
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
	return c.convert(v, r.table)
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
