package mapping

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/shelfrank/shelfrank/internal/event"
)

// Table is a mapping bound to the header of one table.
type Table struct {
	mapping *Mapping
	header  []string
	places  []int // of each of the mapping's columns, or -1
	own     []ownColumn
	labels  []labelColumn
	used    []bool

	groupBy    int
	groupFirst []string

	lookups  []int
	products map[reference]string
}

// ownColumn is one that bears the name of a field.
type ownColumn struct {
	field event.Field
	place int
}

// reference names a row by its value in a column.
type reference struct{ column, value string }

// HeaderKey makes "Product ID", "product_id" and "productId" one name.
func HeaderKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// placesOf returns where header has the column. An exact spelling wins over a loose one.
func (m *Mapping) placesOf(header []string, column string) []int {
	for _, name := range append([]string{column}, m.written.Aliases[column]...) {
		var exact, loose []int
		key := HeaderKey(name)
		for place, title := range header {
			if title == name {
				exact = append(exact, place)
			} else if HeaderKey(title) == key {
				loose = append(loose, place)
			}
		}
		if exact != nil {
			return exact
		}
		if loose != nil {
			return loose
		}
	}
	return nil
}

// ownFields are those that are read from a column of their own name, if there is one.
func (m *Mapping) ownFields() []event.Field {
	var fields []event.Field
	for field := range event.FieldCount {
		if m.written.Rest != nil && field != event.Segment && m.written.Fields[field.String()] == nil {
			fields = append(fields, field)
		}
	}
	return fields
}

// Recognises counts the cells of a row that are columns of the mapping, to find a table's header by.
func (m *Mapping) Recognises(row []string) (count int) {
	columns := slices.Clone(m.columns)
	for _, field := range m.ownFields() {
		columns = append(columns, field.String())
	}
	for _, column := range columns {
		if m.placesOf(row, column) != nil {
			count++
		}
	}
	return count
}

// Bind finds the mapping's columns in header.
func (m *Mapping) Bind(header []string) (*Table, error) {
	t := &Table{mapping: m, header: header, used: make([]bool, len(header)), groupBy: -1, products: map[reference]string{}}
	var missing []string
	var fault error
	place := func(column string, optional bool) int {
		places := m.placesOf(header, column)
		if len(places) > 1 {
			fault = namedTwice(places[0], places[1], column)
		}
		if places != nil {
			t.used[places[0]] = true
			return places[0]
		}
		if !optional && !slices.Contains(m.written.Optional, column) && !slices.Contains(missing, column) {
			missing = append(missing, column)
		}
		return -1
	}
	for _, column := range m.columns {
		t.places = append(t.places, place(column, false))
	}
	for _, column := range m.lookups {
		t.lookups = append(t.lookups, place(column, false))
	}
	for _, field := range m.ownFields() {
		if at := place(field.String(), true); at >= 0 {
			t.own = append(t.own, ownColumn{field, at})
		}
	}
	if m.written.Group != "" {
		t.groupBy = place(m.written.Group, false)
	}
	if missing != nil {
		return nil, fmt.Errorf("it has no column %q; its columns are %.60q", missing, header[:min(len(header), 100)])
	}
	return t, cmp.Or(fault, t.bindLabels())
}

func namedTwice(first, second int, name string) error {
	return fmt.Errorf("columns %d and %d are both named %q: rename one", first+1, second+1, name)
}

// Has reports whether anything gives the field.
func (t *Table) Has(field event.Field) bool {
	for _, r := range t.mapping.rules {
		if slices.ContainsFunc(r.fields, func(f boundField) bool { return f.field == field }) {
			return true
		}
	}
	return t.Column(field) != ""
}

// Column returns the header of the column that the field is first looked for in, or "".
func (t *Table) Column(field event.Field) string {
	for _, r := range t.mapping.rules {
		for _, f := range r.fields {
			for _, c := range f.from {
				if f.field == field && c.From != "" && t.places[c.column] >= 0 {
					return t.header[t.places[c.column]]
				}
			}
		}
	}
	for _, own := range t.own {
		if own.field == field {
			return t.header[own.place]
		}
	}
	return ""
}

// Unused lists the columns that nothing reads.
func (t *Table) Unused() []string {
	var names []string
	for place, name := range t.header {
		if !t.used[place] && name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Width is how many cells a row needs to reach the last column that is read.
func (t *Table) Width() int {
	width := len(t.used)
	for width > 0 && !t.used[width-1] {
		width--
	}
	return width
}

// First returns the first row of the group that a row is in, or nil. Rows must come in order.
func (t *Table) First(cells []string) []string {
	if t.groupBy < 0 || cells[t.groupBy] == "" {
		return nil
	}
	if t.groupFirst == nil || t.groupFirst[t.groupBy] != cells[t.groupBy] {
		t.groupFirst = slices.Clone(cells)
	}
	return t.groupFirst
}

// Learn notes which product a row is, for the rows that look it up. It must not run beside Read.
func (t *Table) Learn(cells []string) {
	var d event.Draft
	row := record{table: t, cells: cells}
	row.fill(&d, &t.mapping.rules[0])
	for i, place := range t.lookups {
		if key := cell(cells, place); !key.Blank() {
			t.products[reference{t.mapping.lookups[i], strings.Clone(key.Text)}] = strings.Clone(d.Values[event.ProductID].Text)
		}
	}
}

// Read calls emit for each event of a row of at least Width cells, and at least once.
// It uses d as the draft, so goroutines with a draft each may call it at once.
func (t *Table) Read(cells, first []string, d *event.Draft, emit Emit) {
	m, matched := t.mapping, false
	row := record{table: t, cells: cells, first: first}
	wanted := m.written.When == nil || row.holds(m.written.When)
	for i := range m.rules {
		if when := m.rules[i].when; !wanted || when != nil && !row.holds(when) {
			continue
		}
		matched, *d = true, event.Draft{Labels: d.Labels[:0]}
		for _, own := range t.own {
			d.Values[own.field] = cell(cells, own.place)
		}
		for _, l := range t.labels {
			d.Labels = append(d.Labels, event.DraftLabel{Name: l.name, Value: cell(cells, l.place)})
		}
		row.fill(d, &m.rules[i])
		if listed := &d.Values[event.Categories]; !listed.Blank() {
			if listed.Text[0] == '[' && json.Valid([]byte(listed.Text)) {
				listed.Kind = event.Nested
			} else {
				*listed, d.Categories = event.Value{}, split(listed.Text, "|")
			}
		}
		if err := m.settleType(d); err != nil {
			emit(nil, err)
		} else {
			emit(d, nil)
		}
	}
	if !matched {
		emit(nil, &Skipped{})
	}
}
