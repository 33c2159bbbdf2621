package mapping

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shelfrank/shelfrank/internal/event"
)

// Table is a mapping bound to the header of one table.
type Table struct {
	mapping     *Mapping
	header      []string
	places      []int // of each of the mapping's columns, or -1
	own         []ownColumn
	labels      []labelColumn
	used        []bool
	absent      []string // optional columns that the header lacks
	hasQuantity bool

	groupBy    int
	groupFirst []string

	lookups  []int
	products map[reference]string
}

// Importer is what reading a row needs of the import that it is part of.
type Importer interface {
	// Ahead returns how far ahead a time is. If it cannot be read, the importer rejects the row.
	Ahead(spelled string) time.Duration
	// Note counts a row to which one of the mapping's notes applies.
	Note(text string)
}

// ownColumn is a column that has the name of a field.
type ownColumn struct {
	field event.Field
	place int
}

// reference is the key of a lookup: a column, and a row's value in it.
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
	for _, name := range append([]string{column}, m.doc.Aliases[column]...) {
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
// The discount is not among them, because such a column often holds a rate.
func (m *Mapping) ownFields() []event.Field {
	var fields []event.Field
	for field := range event.FieldCount {
		if m.doc.Rest != nil && field != event.Segment && field != event.Discount && m.doc.Fields[field.String()] == nil {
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
		if !optional && !slices.Contains(m.doc.Optional, column) && !slices.Contains(missing, column) {
			missing = append(missing, column)
		}
		return -1
	}
	for _, column := range m.columns {
		if t.places = append(t.places, place(column, false)); t.places[len(t.places)-1] < 0 {
			t.absent = append(t.absent, column)
		}
	}
	for _, column := range m.lookups {
		t.lookups = append(t.lookups, place(column, false))
	}
	for _, field := range m.ownFields() {
		if at := place(field.String(), true); at >= 0 {
			t.own = append(t.own, ownColumn{field, at})
		}
	}
	if m.doc.Group != "" {
		t.groupBy = place(m.doc.Group, false)
	}
	if missing != nil {
		return nil, fmt.Errorf("it has no column %q; its columns are %.60q%s", missing, header[:min(len(header), 100)], m.aliasAdvice(missing[0]))
	}
	t.hasQuantity = t.Column(event.Quantity) != ""
	return t, cmp.Or(fault, t.bindLabels())
}

// aliasAdvice is for a preset, whose headers the user did not choose.
func (m *Mapping) aliasAdvice(column string) string {
	if m.doc.Description == "" {
		return ""
	}
	return fmt.Sprintf(". If the headers are in another language, export in English, or pass --mapping a file with "+
		"`extends: PRESET` and `aliases: {%q: YOUR HEADER}`, which names each column of shelfrank mapping show PRESET", column)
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

// Absent lists the optional columns that the table lacks.
func (t *Table) Absent() []string { return t.absent }

// Unused lists the columns that nothing reads, and those that bear the name of a field which the table's events ignore.
func (t *Table) Unused(ignored func(event.Field) bool) []string {
	var names []string
	for place, name := range t.header {
		idle := slices.ContainsFunc(t.own, func(own ownColumn) bool { return own.place == place && ignored(own.field) })
		if (!t.used[place] || idle && !slices.Contains(t.places, place)) && name != "" {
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
	row := record{mapping: t.mapping, table: t, cells: cells}
	row.fill(&d, &t.mapping.rules[0])
	for i, place := range t.lookups {
		if key := cell(cells, place); !key.Blank() {
			t.products[reference{t.mapping.lookups[i], strings.Clone(key.Text)}] = strings.Clone(d.Values[event.ProductID].Text)
		}
	}
}

// Read calls emit for each event of a row of at least Width cells, and at least once.
// It uses d as the draft, so goroutines with a draft each may call it at once.
func (t *Table) Read(cells, first []string, d *event.Draft, importer Importer, emit Emit) {
	m, matched := t.mapping, false
	row := record{mapping: m, importer: importer, table: t, cells: cells, first: first}
	wanted := row.wanted()
	for note, when := range m.doc.Notes {
		if wanted && row.holds(when) {
			importer.Note(note)
		}
	}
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
		if t.hasQuantity && d.Values[event.Quantity].Blank() {
			d.Values[event.Quantity] = text("") // unlike a missing column, an empty cell does not mean one unit
		}
		if listed := &d.Values[event.Categories]; !listed.Blank() {
			if listed.Text[0] == '[' && json.Valid([]byte(listed.Text)) {
				listed.Kind = event.Nested
			} else {
				*listed, d.Categories = event.Value{}, split(listed.Text, "|")
			}
		}
		if err := m.applyType(d); err != nil {
			emit(nil, err)
		} else {
			m.rules[i].dropCancelledItems(d)
			emit(d, nil)
		}
	}
	if !matched {
		emit(nil, &Skipped{})
	}
}
