package mapping

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type boundRule struct {
	when   conditions
	fields []boundField
	labels []boundLabel

	wholeCancels bool
}

type boundField struct {
	field event.Field
	from  source
}

// compile checks a document, and resolves the names of its fields.
func compile(original document) (*Mapping, error) {
	doc := original.withAdditions()
	m := &Mapping{original: original, doc: doc}
	if len(doc.Fields) == 0 && len(doc.Events) == 0 && doc.Rest == nil {
		return nil, errors.New("it maps no field: give fields, events or rest")
	}
	m.compileTypes()
	m.registerConditions(doc.When)
	m.registerConditions(doc.Unless)
	for _, named := range [...]map[string]conditions{doc.Only, doc.Notes} {
		for _, name := range slices.Sorted(maps.Keys(named)) {
			m.registerConditions(named[name])
		}
	}
	rules := doc.Events
	if len(rules) == 0 {
		rules = []rule{{}}
	}
	for _, r := range rules {
		fields, labels, err := m.bind(merged(doc.Fields, r.Fields))
		if err != nil {
			return nil, err
		}
		m.registerConditions(r.When)
		m.rules = append(m.rules, boundRule{r.When, fields, labels, doc.cancelsWhole(r)})
	}
	err := m.compileItems()
	return m, cmp.Or(err, m.fault)
}

func (m *Mapping) compileItems() (err error) {
	if len(m.doc.Items) == 0 {
		return nil
	}
	named := maps.Clone(m.doc.Items)
	if m.lines = named["each"]; m.lines == nil {
		return errors.New("items needs each, the path of the array")
	}
	delete(named, "each")
	var labels []boundLabel
	if m.items, labels, err = m.bind(named); err != nil {
		return fmt.Errorf("items: %w", err)
	} else if labels != nil {
		return errors.New("items: an item has no segment")
	}
	for _, item := range m.items {
		if !item.field.OfItem() {
			return fmt.Errorf("items: an item has no %s", item.field)
		}
	}
	return nil
}

func (m *Mapping) bind(named map[string]source) (fields []boundField, labels []boundLabel, err error) {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		m.register(named[name])
		if label, isLabel := strings.CutPrefix(name, event.SegmentPrefix); isLabel {
			if err := ranking.CheckSegmentName(label); err != nil {
				return nil, nil, fmt.Errorf("the segment %w", err)
			}
			labels = append(labels, boundLabel{label, named[name]})
			continue
		}
		field, known := event.FieldNamed(name)
		if !known {
			var names []string
			for field := range event.FieldCount {
				names = append(names, field.String())
			}
			return nil, nil, fmt.Errorf("%q is not a field; the fields are %s and %sNAME", name, strings.Join(names, ", "), event.SegmentPrefix)
		}
		fields = append(fields, boundField{field, named[name]})
	}
	return fields, labels, nil
}

// register checks the choices of a source, and numbers the columns that they name.
func (m *Mapping) register(from source) {
	for i := range from {
		c := &from[i]
		m.fault = cmp.Or(m.fault, c.check())
		if c.From != "" {
			if c.column = slices.Index(m.columns, c.From); c.column < 0 {
				c.column, m.columns = len(m.columns), append(m.columns, c.From)
			}
		}
		if c.Lookup != "" && !slices.Contains(m.lookups, c.Lookup) {
			m.lookups = append(m.lookups, c.Lookup)
		}
		for _, part := range c.Join {
			m.register(part)
		}
		m.registerConditions(c.When)
	}
}

func (m *Mapping) registerConditions(when conditions) {
	for _, c := range when {
		m.fault = cmp.Or(m.fault, c.check())
		m.register(c.From)
	}
}
