package ranking

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Limits on segments.
const (
	MaxSegmentNames = 4
	MaxCombinations = 512
	MaxNameLength   = 64
	MaxValueBytes   = 128
	MaxFilterLabels = 64
)

// Label is one name and value of a segment, such as market:de.
type Label struct{ Name, Value string }

func (l Label) String() string {
	if l.Value == "" {
		return l.Name
	}
	return l.Name + ":" + l.Value
}

// Check returns why l cannot be part of a segment, or nil.
func (l Label) Check() error {
	if err := CheckSegmentName(l.Name); err != nil {
		return err
	}
	if l.Value == "" || len(l.Value) > MaxValueBytes || !utf8.ValidString(l.Value) || strings.ContainsFunc(l.Value, unicode.IsControl) {
		return fmt.Errorf("has the value %.40q for %s; a value is 1 to %d bytes of UTF-8 without control characters", l.Value, l.Name, MaxValueBytes)
	}
	return nil
}

// CheckSegmentName returns why name cannot be that of a label, or nil.
func CheckSegmentName(name string) error {
	notAllowed := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' && r != '.'
	}
	if name == "" || len(name) > MaxNameLength || strings.ContainsFunc(name, notAllowed) {
		return fmt.Errorf("has the name %.40q; a name is 1 to %d letters, digits, dots, dashes and underscores", name, MaxNameLength)
	}
	return nil
}

// ParseLabel reads "market:de".
func ParseLabel(text string) (Label, error) {
	name, value, found := strings.Cut(text, ":")
	if !found {
		return Label{}, fmt.Errorf("must be a name and a value, as in market:de, not %.40q", text)
	}
	l := Label{strings.TrimSpace(name), strings.TrimSpace(value)}
	return l, l.Check()
}

// joinLabels gives a set of labels its one text: sorted, and one on a line.
func joinLabels(labels []Label) string {
	lines := make([]string, len(labels))
	for i, l := range labels {
		lines[i] = l.String()
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n")
}

func labelsOf(joined string) iter.Seq[Label] {
	return func(yield func(Label) bool) {
		for line := range strings.Lines(joined) {
			name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":")
			if !yield(Label{name, value}) {
				return
			}
		}
	}
}

// Segment says where an event happened, with one value for each of some names. The empty Segment names no place.
type Segment string

// NewSegment returns the segment of some checked labels, whose names differ.
func NewSegment(labels ...Label) Segment { return Segment(joinLabels(labels)) }

// SegmentOf returns the segment whose Values these are.
func SegmentOf(values map[string]string) Segment {
	labels := make([]Label, 0, len(values))
	for name, value := range values {
		labels = append(labels, Label{name, value})
	}
	return NewSegment(labels...)
}

// Labels yields the segment's labels.
func (s Segment) Labels() iter.Seq[Label] { return labelsOf(string(s)) }

// Values returns the segment's values by name.
func (s Segment) Values() map[string]string {
	values := map[string]string{}
	for l := range s.Labels() {
		values[l.Name] = l.Value
	}
	return values
}

func (s Segment) String() string { return strings.ReplaceAll(string(s), "\n", ", ") }

// Filter chooses the segments of a board: values of one name add up, and different names must all hold.
// The empty Filter is the whole shop.
type Filter string

// ParseFilter reads labels such as "market:de".
func ParseFilter(texts ...string) (Filter, error) {
	if len(texts) > MaxFilterLabels {
		return "", fmt.Errorf("may be given at most %d times", MaxFilterLabels)
	}
	labels := make([]Label, len(texts))
	for i, text := range texts {
		var err error
		if labels[i], err = ParseLabel(text); err != nil {
			return "", err
		}
	}
	return Filter(joinLabels(labels)), nil
}

// Labels yields the filter's labels.
func (f Filter) Labels() iter.Seq[Label] { return labelsOf(string(f)) }

// Texts returns the labels as ParseFilter reads them.
func (f Filter) Texts() []string {
	return strings.FieldsFunc(string(f), func(r rune) bool { return r == '\n' })
}

// ByName returns the labels of each name.
func (f Filter) ByName() (groups [][]Label) {
	for l := range f.Labels() {
		if last := len(groups) - 1; last >= 0 && groups[last][0].Name == l.Name {
			groups[last] = append(groups[last], l)
		} else {
			groups = append(groups, []Label{l})
		}
	}
	return groups
}

// AddsUp reports whether f has several values of one name.
func (f Filter) AddsUp() bool {
	return slices.ContainsFunc(f.ByName(), func(labels []Label) bool { return len(labels) > 1 })
}
