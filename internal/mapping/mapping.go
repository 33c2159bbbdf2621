// Package mapping turns records of other people's shapes into event drafts: JSON from
// Kafka, HTTP or a file, and the rows of a table.
package mapping

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
)

// wholeRecord is the path of the record itself.
const wholeRecord = "."

// Mapping says where each field of an event comes from. It is safe to share between
// goroutines. The nil Mapping reads shelfrank's own shape.
type Mapping struct {
	original document // as it was given
	doc      document // with its additions merged in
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
	var doc document
	if err := doc.decode(text); err != nil {
		return nil, err
	}
	if doc.Extends != "" {
		base, err := Preset(doc.Extends)
		if err != nil {
			return nil, fmt.Errorf("extends: %w", err)
		}
		doc = base.copyDocument()
		if err := doc.decode(text); err != nil {
			return nil, err
		}
	}
	return compile(doc)
}

// With returns m with the changes of s. On the nil Mapping, fields that s does not name keep their own names.
func (m *Mapping) With(s Shorthand) (*Mapping, error) {
	doc := m.copyDocument()
	for name, column := range s.Columns {
		if column == "" {
			return nil, fmt.Errorf("%s is mapped to no column", name)
		}
		if name, ofItem := strings.CutPrefix(name, "items."); ofItem {
			doc.Items[name] = source{{From: column}}
		} else {
			doc.Fields[name] = source{{From: column}}
		}
	}
	if s.Type != "" {
		doc.Fields[event.EventType.String()] = source{{Value: &s.Type}}
	}
	if err := s.fixLabels(doc.Fields); err != nil {
		return nil, err
	}
	maps.Copy(doc.Types, s.TypeValues)
	if s.CategorySeparator != "" {
		name := event.Categories.String()
		from := slices.Clone(doc.Fields[name])
		if from == nil {
			from = source{{From: name}}
		}
		for i := range from {
			from[i].Split = s.CategorySeparator
		}
		doc.Fields[name] = from
	}
	changed, err := compile(doc)
	if err == nil {
		changed.fixedType = s.Type
	}
	return changed, err
}

// copyDocument shares nothing with m, because compile writes into the choices.
func (m *Mapping) copyDocument() document {
	doc := document{Fields: map[string]source{}, Items: map[string]source{}, Types: map[string]string{}}
	if m == nil {
		doc.Rest = source{{From: wholeRecord}}
		return doc
	}
	_ = json.Unmarshal(m.original.canonical(), &doc) // it reads what Marshal wrote
	doc.Description = m.original.Description
	return doc
}

func (d document) canonical() []byte {
	text, _ := json.Marshal(d) // only strings, lists and maps
	return text
}

// Fingerprint is equal for mappings that say the same, whatever their comments and order of keys.
// Additions are left out, so a file that was imported before a preset gained them is still known.
func (m *Mapping) Fingerprint() string {
	original := m.original
	original.Additions = nil
	sum := sha256.Sum256(original.canonical())
	return hex.EncodeToString(sum[:])
}

// Description is the mapping's own account of itself.
func (m *Mapping) Description() string { return m.doc.Description }

// HasLookups reports whether a row may name another, so that a table must be read twice.
func (m *Mapping) HasLookups() bool { return len(m.lookups) > 0 }
