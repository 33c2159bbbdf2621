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
)

const (
	wholeRecord = "."    // the path of the record itself
	skipType    = "skip" // what a type name is translated to, to leave its records out
)

// Mapping says where each field of an event comes from. It is safe to share between
// goroutines. The nil Mapping reads shelfrank's own shape.
type Mapping struct {
	written  file
	rules    []boundRule
	lines    source // the array of an order's items
	items    []boundField
	suffixes []string // of the type names written as "*suffix", longest first
	columns  []string // every path or column that is named
	lookups  []string
}

type boundRule struct {
	when   conditions
	fields []boundField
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
		if _, err := new(event.Shop).KindOf(s.Type); err != nil {
			return nil, err
		}
		written.Fields[event.EventType.String()] = source{{Value: &s.Type}}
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
	return compile(written)
}

// copyOfFile shares nothing with m, because compile writes into the choices.
func (m *Mapping) copyOfFile() file {
	written := file{Fields: map[string]source{}, Items: map[string]source{}, Types: map[string]string{}}
	if m == nil {
		written.Rest = source{{From: wholeRecord}}
		return written
	}
	_ = json.Unmarshal(m.canonical(), &written) // it reads what Marshal wrote
	return written
}

func (m *Mapping) canonical() []byte {
	text, _ := json.Marshal(m.written) // only strings, lists and maps
	return text
}

// Fingerprint is equal for mappings that say the same, whatever their comments and order of keys.
func (m *Mapping) Fingerprint() string {
	sum := sha256.Sum256(m.canonical())
	return hex.EncodeToString(sum[:])
}

// Description is the mapping's own account of itself.
func (m *Mapping) Description() string { return m.written.Description }

// HasLookups reports whether a row may name another, so that a table must be read twice.
func (m *Mapping) HasLookups() bool { return len(m.lookups) > 0 }

func compile(written file) (*Mapping, error) {
	m := &Mapping{written: written}
	if len(written.Fields) == 0 && len(written.Events) == 0 && written.Rest == nil {
		return nil, errors.New("it maps no field: give fields, events or rest")
	}
	if err := m.compileTypes(); err != nil {
		return nil, err
	}
	m.noteConditions(written.When)
	rules := written.Events
	if len(rules) == 0 {
		rules = []rule{{}}
	}
	for _, r := range rules {
		named := map[string]source{}
		maps.Copy(named, written.Fields)
		maps.Copy(named, r.Fields)
		fields, err := m.bind(named)
		if err != nil {
			return nil, err
		}
		m.noteConditions(r.When)
		m.rules = append(m.rules, boundRule{r.When, fields})
	}
	return m, m.compileItems()
}

func (m *Mapping) compileTypes() error {
	for name, meant := range m.written.Types {
		if _, err := new(event.Shop).KindOf(meant); err != nil && meant != skipType {
			return fmt.Errorf("type %q: %w; give an event type such as %s, or %s", name, err, event.Viewed, skipType)
		}
		if suffix, wild := strings.CutPrefix(name, "*"); wild {
			m.suffixes = append(m.suffixes, suffix)
		}
	}
	slices.SortFunc(m.suffixes, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return nil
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
	if m.items, err = m.bind(named); err != nil {
		return fmt.Errorf("items: %w", err)
	}
	for _, item := range m.items {
		if !item.field.OfItem() {
			return fmt.Errorf("items: an item has no %s", item.field)
		}
	}
	return nil
}

func (m *Mapping) bind(named map[string]source) ([]boundField, error) {
	var fields []boundField
	for _, name := range slices.Sorted(maps.Keys(named)) {
		field, known := event.FieldNamed(name)
		if !known {
			var names []string
			for field := range event.FieldCount {
				names = append(names, field.String())
			}
			return nil, fmt.Errorf("%q is not a field; the fields are %s", name, strings.Join(names, ", "))
		}
		m.note(named[name])
		fields = append(fields, boundField{field, named[name]})
	}
	return fields, nil
}

// note numbers the columns that from names.
func (m *Mapping) note(from source) {
	for i := range from {
		c := &from[i]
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
		m.note(c.From)
	}
}

// translateType returns the event type for a source's name, skipType, or else the name itself.
func (m *Mapping) translateType(name string) string {
	if meant, listed := m.written.Types[name]; listed {
		return meant
	}
	if len(m.suffixes) > 0 {
		if _, err := new(event.Shop).KindOf(name); err == nil {
			return name
		}
	}
	for _, suffix := range m.suffixes {
		if strings.HasSuffix(name, suffix) {
			return m.written.Types["*"+suffix]
		}
	}
	return name
}
