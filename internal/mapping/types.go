package mapping

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
)

// skipType is what a type name is translated to, to leave its records out.
const skipType = "skip"

// CheckTypes returns an error if the mapping gives an event type that the shop does not count.
// Parsing cannot tell, since a shop adds signals of its own.
func (m *Mapping) CheckTypes(shop *event.Shop) error {
	given := slices.Sorted(maps.Values(m.doc.Types))
	for _, r := range m.rules {
		for _, f := range r.fields {
			for _, c := range f.from {
				if f.field == event.EventType && c.Value != nil && *c.Value != "" {
					given = append(given, m.translateType((&record{mapping: m}).chosen(&c).Text))
				}
			}
		}
	}
	for _, meant := range given {
		if _, err := shop.KindOf(meant); err != nil && meant != skipType {
			return fmt.Errorf("%w: give an event type such as %s, one that shelfrank signals add has added, or %s", err, event.Viewed, skipType)
		}
	}
	return nil
}

func (m *Mapping) compileTypes() {
	for name := range m.doc.Types {
		if suffix, wild := strings.CutPrefix(name, "*"); wild {
			m.suffixes = append(m.suffixes, suffix)
		}
	}
	slices.SortFunc(m.suffixes, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

// translateType returns the event type for a source's name, skipType, or else the name itself.
func (m *Mapping) translateType(name string) string {
	if meant, listed := m.doc.Types[name]; listed {
		return meant
	}
	if len(m.suffixes) > 0 {
		if _, err := new(event.Shop).KindOf(name); err == nil || name != "" && name == m.fixedType {
			return name
		}
	}
	for _, suffix := range m.suffixes {
		if strings.HasSuffix(name, suffix) {
			return m.doc.Types["*"+suffix]
		}
	}
	return name
}

// applyType translates the type of d, or returns a *Skipped.
func (m *Mapping) applyType(d *event.Draft) error {
	if len(m.doc.Types) == 0 {
		return nil
	}
	name := d.Values[event.EventType].Text
	meant := m.translateType(name)
	if meant == skipType {
		return &Skipped{name}
	}
	d.Values[event.EventType] = text(meant)
	return nil
}

// kindOf takes a type that is not built in for one of the shop's own signals. Rules.Check finds out whether it is.
func kindOf(d *event.Draft) (kind event.Kind, builtIn bool) {
	kind, err := new(event.Shop).KindOf(d.Values[event.EventType].Text)
	if err != nil && !d.Values[event.EventType].Blank() {
		return event.IsSignal, false
	}
	return kind, err == nil
}
