package mapping

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// boundLabel says where the segment's value for one name comes from.
type boundLabel struct {
	name string
	from source
}

// labelColumn is a column called segment.NAME.
type labelColumn struct {
	name  string
	place int
}

// fixLabels gives every record some labels, such as "market:de".
func (s Shorthand) fixLabels(fields map[string]source) error {
	var names []string
	for _, text := range s.Segment {
		label, err := ranking.ParseLabel(text)
		if err != nil {
			return fmt.Errorf("the segment %w", err)
		}
		field := event.SegmentPrefix + label.Name
		if slices.Contains(names, label.Name) || s.Columns[field] != "" {
			return fmt.Errorf("%s is given twice, but a row has one value for each name", field)
		}
		names, fields[field] = append(names, label.Name), source{{Value: &label.Value}}
	}
	return nil
}

// FixedSegment returns the labels that every event gets, whatever its record says.
func (m *Mapping) FixedSegment() ranking.Segment {
	var fixed []ranking.Label
	for name, from := range m.doc.Fields {
		label, isLabel := strings.CutPrefix(name, event.SegmentPrefix)
		if !isLabel || slices.ContainsFunc(m.doc.Events, func(r rule) bool { return r.Fields[name] != nil }) {
			continue
		}
		if len(from) == 1 && from[0].Value != nil && from[0].When == nil {
			value, _ := (&record{mapping: m}).value(from)
			if l := (ranking.Label{Name: label, Value: strings.TrimSpace(value.Text)}); l.Check() == nil {
				fixed = append(fixed, l)
			}
		}
	}
	return ranking.NewSegment(fixed...)
}

// bindLabels finds the columns called segment.NAME, unless the mapping reads that name from elsewhere.
func (t *Table) bindLabels() error {
	m := t.mapping
	if t.Has(event.Segment) {
		return fmt.Errorf("a column holds one value of the segment: map it as %sNAME, such as %[1]smarket", event.SegmentPrefix)
	}
	for place, title := range t.header {
		name, isLabel := strings.CutPrefix(title, event.SegmentPrefix)
		if !isLabel { // a header that was capitalised as a whole
			name, isLabel = strings.CutPrefix(strings.ToLower(title), event.SegmentPrefix)
		}
		if !isLabel || m.doc.Rest == nil || m.doc.Fields[event.SegmentPrefix+name] != nil || t.used[place] {
			continue
		}
		if err := ranking.CheckSegmentName(name); err != nil {
			return fmt.Errorf("column %d %w", place+1, err)
		}
		if at := slices.IndexFunc(t.labels, func(l labelColumn) bool { return l.name == name }); at >= 0 {
			return namedTwice(t.labels[at].place, place, title)
		}
		t.labels, t.used[place] = append(t.labels, labelColumn{name, place}), true
	}
	return nil
}

func (r *record) fillLabels(d *event.Draft, labels []boundLabel) {
	for _, l := range labels {
		if v, c := r.value(l.from); c != nil {
			d.Labels = append(d.Labels, event.DraftLabel{Name: l.name, Value: c.firstPart(v)})
		}
	}
}
