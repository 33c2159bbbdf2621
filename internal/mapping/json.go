package mapping

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/event"
)

// Headers returns the value of a record's header, or "".
type Headers func(name string) string

// Emit takes one outcome of a record: a draft for event.Rules.Check, or else
// an *event.Rejection or a *Skipped. The draft is valid until Emit returns.
type Emit func(*event.Draft, error)

// Reader applies a mapping to JSON records. It is for one goroutine. The zero Reader reads shelfrank's own shape.
type Reader struct {
	mapping *Mapping
	draft   event.Draft
}

// NewReader returns a reader of m, which may be nil.
func (m *Mapping) NewReader() *Reader { return &Reader{mapping: m} }

// ReadJSON calls emit for each event of one record, and at least once. headers may be nil.
func (r *Reader) ReadJSON(text string, headers Headers, emit Emit) {
	m := r.mapping
	if m == nil || m.keepsOwnShape() {
		if err := r.draft.ReadJSON(text); err != nil {
			emit(nil, err)
		} else {
			emit(&r.draft, nil)
		}
		return
	}
	object, err := m.unwrap(text)
	if err != nil {
		emit(nil, m.unreadable(object, headers, err))
		return
	}
	if m.doc.Envelope == debezium {
		r.readChange(object, headers, emit)
		return
	}
	whole := record{mapping: m, object: object, outer: object, headers: headers}
	batch, _ := whole.value(m.doc.Each)
	if batch.Kind != event.Nested || batch.Text[0] != '[' {
		r.read(&whole, emit)
		return
	}
	elements := gjson.Parse(batch.Text).Array()
	switch {
	case len(elements) == 0:
		emit(nil, &Skipped{})
	case len(elements) > event.MaxItems:
		emit(nil, &event.Rejection{Reason: fmt.Sprintf("the record holds more than %d events", event.MaxItems)})
	default:
		for _, element := range elements {
			r.read(&record{mapping: m, object: element, outer: object, headers: headers}, emit)
		}
	}
}

// keepsOwnShape reports whether the mapping changes nothing, so that the faster Draft.ReadJSON can read its records.
func (m *Mapping) keepsOwnShape() bool {
	doc := &m.doc
	return len(doc.Fields)+len(doc.Types)+len(doc.Items)+len(doc.Events)+len(doc.When)+len(doc.Unwrap)+len(doc.Each)+len(doc.Unless)+len(doc.Envelope) == 0 && doc.WholeCancels == nil &&
		len(doc.Rest) == 1 && doc.Rest[0].From == wholeRecord
}

// unwrap parses a record, and puts the objects that its strings hold in their places.
func (m *Mapping) unwrap(text string) (gjson.Result, error) {
	object, err := event.ParseObject(text)
	for _, path := range m.doc.Unwrap {
		var inner string
		switch {
		case path == wholeRecord && err != nil && len(text) <= event.MaxBytes && json.Unmarshal([]byte(text), &inner) == nil:
			object, err = event.ParseObject(inner)
		case path != wholeRecord && err == nil:
			held := object.Get(path)
			if held.Type != gjson.String {
				continue
			}
			if _, err = event.ParseObject(held.Str); err != nil {
				return object, &event.Rejection{Field: path, Reason: "holds no event: " + err.Error()}
			}
			if start := held.Index - object.Index; start > 0 {
				object, err = event.ParseObject(object.Raw[:start] + held.Str + object.Raw[start+len(held.Raw):])
			}
		}
	}
	return object, err
}

func (r *Reader) read(from *record, emit Emit) {
	m, matched := r.mapping, false
	if from.wanted() {
		for i := range m.rules {
			if !from.holds(m.rules[i].when) {
				continue
			}
			matched = true
			if err := r.draftOf(from, &m.rules[i]); err != nil {
				emit(nil, err)
			} else {
				r.emitEach(emit)
			}
		}
	}
	if !matched {
		emit(nil, &Skipped{})
	}
}

func (r *Reader) draftOf(from *record, rule *boundRule) error {
	m, d := r.mapping, &r.draft
	*d = event.Draft{}
	rest, _ := from.value(m.doc.Rest)
	if rest.Kind == event.Nested {
		if err := d.ReadJSON(rest.Text); err != nil {
			return err
		}
	}
	from.fill(d, rule)
	if err := m.applyType(d); err != nil {
		return err
	}
	switch kind, builtIn := kindOf(d); {
	case kind == event.IsCancel && rule.wholeCancels:
		rule.dropCancelledItems(d)
	case m.lines != nil:
		if err := r.readItems(from); err != nil {
			if builtIn {
				return err
			}
			d.Items = nil // other people's events may have items of any shape
		}
	case rest.Kind == event.Nested && d.Items == nil && kind.OfOrder() && strings.Contains(rest.Text, `"items"`):
		// Draft.ReadJSON reads items only under a type that has them, and the first type that it meets stands.
		var typed event.Draft
		err := typed.ReadJSON(`{"eventType":"` + d.Values[event.EventType].Text + `",` + rest.Text[1:])
		d.Items = typed.Items
		return err
	}
	return nil
}

func (r *Reader) readItems(from *record) error {
	d := &r.draft
	kind, _ := kindOf(d)
	lines, _ := from.value(r.mapping.lines)
	if lines.Blank() || kind == event.IsUpdate {
		return nil
	}
	if lines.Kind != event.Nested || lines.Text[0] != '[' {
		return event.ErrMalformedItems
	}
	if d.Items = nil; kind.OfOrder() {
		d.Items = []event.DraftItem{} // an update with an empty array empties its order
	}
	for _, line := range gjson.Parse(lines.Text).Array() {
		if len(d.Items) == event.MaxItems {
			return event.TooManyItems(event.MaxItems)
		}
		var item event.DraftItem
		of := record{mapping: r.mapping, object: line, outer: from.outer, headers: from.headers}
		for _, mapped := range r.mapping.items {
			item[mapped.field], _ = of.value(mapped.from)
		}
		d.Items = append(d.Items, item)
	}
	return nil
}

// emitEach makes a view, another signal or a like of several items into one event for each.
func (r *Reader) emitEach(emit Emit) {
	d := &r.draft
	if kind, _ := kindOf(d); d.Items == nil || !d.Values[event.ProductID].Blank() || kind != event.IsSignal && kind != event.IsLike {
		emit(d, nil)
		return
	}
	shared := *d
	for i, item := range shared.Items {
		*d = event.Draft{Values: shared.Values, Labels: shared.Labels}
		d.Values[event.ProductID] = item[event.ProductID]
		if id := d.Values[event.EventID]; i > 0 && !id.Blank() {
			d.Values[event.EventID] = text(id.Text + "/" + strconv.Itoa(i))
		}
		emit(d, nil)
	}
}
