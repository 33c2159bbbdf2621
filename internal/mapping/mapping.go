// Package mapping turns records of other people's shapes into event drafts: JSON from
// Kafka, HTTP or a file, and the rows of a table.
package mapping

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// wholeRecord is the path of the record itself.
const wholeRecord = "."

// Mapping says where each field of an event comes from. It is safe to share between
// goroutines. The nil Mapping reads shelfrank's own shape.
type Mapping struct {
	stated   file // as it was given
	written  file // with its additions in their places
	rules    []boundRule
	lines    source // the array of an order's items
	items    []boundField
	suffixes []string // of the type names written as "*suffix", longest first
	columns  []string // every path or column that is named
	lookups  []string
	fault    error // the first that compiling met in a value or a condition
	// fixedType is the type of every record, if a flag gave one. No wildcard translates it.
	fixedType string
}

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

// Skipped is the error for a record that the mapping leaves out on purpose.
type Skipped struct{ Name string }

func (s *Skipped) Error() string {
	if s.Name == "" {
		return "left out by the mapping"
	}
	return fmt.Sprintf("type %.64q is left out by the mapping", s.Name)
}

// Shorthand is what flags can say of a mapping.
type Shorthand struct {
	Columns           map[string]string // a field, or "items." and one of an item, to a column or path
	Type              string            // the type of every record
	TypeValues        map[string]string // a source's type name to an event type, or "skip"
	CategorySeparator string
	Segment           []string // labels of every record, such as "market:de"
}

// Parse reads a mapping file.
func Parse(text []byte) (*Mapping, error) {
	var written file
	if err := written.decode(text); err != nil {
		return nil, err
	}
	if written.Extends != "" {
		base, err := Preset(written.Extends)
		if err != nil {
			return nil, fmt.Errorf("extends: %w", err)
		}
		written = base.copyOfFile()
		if err := written.decode(text); err != nil {
			return nil, err
		}
	}
	return compile(written)
}

// With returns m with the changes of s. On the nil Mapping, fields that s does not name keep their own names.
func (m *Mapping) With(s Shorthand) (*Mapping, error) {
	written := m.copyOfFile()
	for name, column := range s.Columns {
		if column == "" {
			return nil, fmt.Errorf("%s is mapped to no column", name)
		}
		if name, ofItem := strings.CutPrefix(name, "items."); ofItem {
			written.Items[name] = source{{From: column}}
		} else {
			written.Fields[name] = source{{From: column}}
		}
	}
	if s.Type != "" {
		written.Fields[event.EventType.String()] = source{{Value: &s.Type}}
	}
	if err := s.fixLabels(written.Fields); err != nil {
		return nil, err
	}
	maps.Copy(written.Types, s.TypeValues)
	if s.CategorySeparator != "" {
		name := event.Categories.String()
		from := slices.Clone(written.Fields[name])
		if from == nil {
			from = source{{From: name}}
		}
		for i := range from {
			from[i].Split = s.CategorySeparator
		}
		written.Fields[name] = from
	}
	changed, err := compile(written)
	if err == nil {
		changed.fixedType = s.Type
	}
	return changed, err
}

// copyOfFile shares nothing with m, because compile writes into the choices.
func (m *Mapping) copyOfFile() file {
	written := file{Fields: map[string]source{}, Items: map[string]source{}, Types: map[string]string{}}
	if m == nil {
		written.Rest = source{{From: wholeRecord}}
		return written
	}
	_ = json.Unmarshal(m.stated.canonical(), &written) // it reads what Marshal wrote
	return written
}

func (f file) canonical() []byte {
	text, _ := json.Marshal(f) // only strings, lists and maps
	return text
}

// Fingerprint is equal for mappings that say the same, whatever their comments and order of keys.
// Additions are left out, so a file that was imported before a preset gained them is still known.
func (m *Mapping) Fingerprint() string {
	stated := m.stated
	stated.Additions = nil
	sum := sha256.Sum256(stated.canonical())
	return hex.EncodeToString(sum[:])
}

// Description is the mapping's own account of itself.
func (m *Mapping) Description() string { return m.written.Description }

// HasLookups reports whether a row may name another, so that a table must be read twice.
func (m *Mapping) HasLookups() bool { return len(m.lookups) > 0 }

func compile(stated file) (*Mapping, error) {
	written := stated.withAdditions()
	m := &Mapping{stated: stated, written: written}
	if len(written.Fields) == 0 && len(written.Events) == 0 && written.Rest == nil {
		return nil, errors.New("it maps no field: give fields, events or rest")
	}
	m.compileTypes()
	m.noteConditions(written.When)
	m.noteConditions(written.Unless)
	m.compileHabits()
	rules := written.Events
	if len(rules) == 0 {
		rules = []rule{{}}
	}
	for _, r := range rules {
		fields, labels, err := m.bind(merged(written.Fields, r.Fields))
		if err != nil {
			return nil, err
		}
		m.noteConditions(r.When)
		m.rules = append(m.rules, boundRule{r.When, fields, labels, written.cancelsWhole(r)})
	}
	err := m.compileItems()
	return m, cmp.Or(err, m.fault)
}

func (m *Mapping) compileItems() (err error) {
	if len(m.written.Items) == 0 {
		return nil
	}
	named := maps.Clone(m.written.Items)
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
		m.note(named[name])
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

// note numbers the columns that from names.
func (m *Mapping) note(from source) {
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
			m.note(part)
		}
		m.noteConditions(c.When)
	}
}

func (m *Mapping) noteConditions(when conditions) {
	for _, c := range when {
		m.fault = cmp.Or(m.fault, c.check())
		m.note(c.From)
	}
}
