package ranking

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Combination is the number under which the events of one Segment are counted. None is given out twice.
type Combination int32

// WholeShop is the combination of every event, whether it names a segment or not.
const WholeShop Combination = 0

// Numbered is what a combination stands for.
type Numbered struct {
	Number Combination
	// Given is the segment that events named. Kept is the same without the labels that have
	// been removed since, so removing one name leaves the counts of the others as they are.
	Given, Kept Segment
}

// Segments are the combinations that a shop has. They are never changed once they are shared.
type Segments struct {
	all     map[Combination]Numbered
	numbers map[Segment]Combination // under which new events are counted
	kept    map[Segment]struct{}
	names   map[string]struct{}
	byLabel map[Label][]Combination
}

// NewSegments returns the segments of some combinations.
func NewSegments(combinations ...Numbered) *Segments {
	s := &Segments{
		all:     map[Combination]Numbered{},
		numbers: map[Segment]Combination{},
		kept:    map[Segment]struct{}{},
		names:   map[string]struct{}{},
		byLabel: map[Label][]Combination{},
	}
	for _, n := range combinations {
		s.Add(n)
	}
	return s
}

// Add adds a combination.
func (s *Segments) Add(n Numbered) {
	s.all[n.Number] = n
	if n.Kept == "" {
		return
	}
	s.kept[n.Kept] = struct{}{}
	if n.Given == n.Kept {
		s.numbers[n.Given] = n.Number
	}
	for l := range n.Kept.Labels() {
		s.names[l.Name] = struct{}{}
		s.byLabel[l] = append(s.byLabel[l], n.Number)
	}
}

// All returns every combination, by number.
func (s *Segments) All() []Numbered {
	return slices.SortedFunc(maps.Values(s.all), func(a, b Numbered) int { return int(a.Number - b.Number) })
}

// Clone returns a copy that can be added to.
func (s *Segments) Clone() *Segments { return NewSegments(s.All()...) }

// Number returns the combination of a segment, or WholeShop if it has none.
func (s *Segments) Number(segment Segment) Combination { return s.numbers[segment] }

// Kept returns the labels by which a combination is found. There are none if it has been removed.
func (s *Segments) Kept(c Combination) Segment { return s.all[c].Kept }

// Labels returns every label that a combination has, in order.
func (s *Segments) Labels() []Label {
	return slices.SortedFunc(maps.Keys(s.byLabel), func(a, b Label) int { return strings.Compare(a.String(), b.String()) })
}

// Compare breaks a tie between events: one that names a segment comes first, and of two the lower text.
// Their numbers could not, since those depend on the order of arrival.
func (s *Segments) Compare(a, b Combination) int {
	if a == WholeShop || b == WholeShop {
		return int(b - a)
	}
	return strings.Compare(string(s.all[a].Given), string(s.all[b].Given))
}

// CheckRoom returns why a new segment would pass a limit, or nil.
func (s *Segments) CheckRoom(segment Segment) error {
	names := len(s.names)
	for l := range segment.Labels() {
		if _, known := s.names[l.Name]; !known {
			names++
			if names > MaxSegmentNames {
				return fmt.Errorf("the name %s in the segment %.200q is past the limit of %d names", l.Name, segment.String(), MaxSegmentNames)
			}
		}
	}
	if _, known := s.kept[segment]; !known && len(s.kept) >= MaxCombinations {
		return fmt.Errorf("the segment %.200q is past the limit of %d combinations", segment.String(), MaxCombinations)
	}
	return nil
}

// Select returns, in order, the combinations whose counts add up to those of a filter.
func (s *Segments) Select(f Filter) []Combination {
	if f == "" {
		return []Combination{WholeShop}
	}
	// A combination has one value for a name, so it is found at most once for each.
	found := map[Combination]int{}
	for l := range f.Labels() {
		for _, c := range s.byLabel[l] {
			found[c]++
		}
	}
	names := len(f.ByName())
	maps.DeleteFunc(found, func(_ Combination, times int) bool { return times < names })
	return slices.Sorted(maps.Keys(found))
}
