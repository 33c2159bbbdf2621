package oracle

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Segment says where an event happened: a value for each of some names.
type Segment map[string]string

// Labels returns the segment's names and values, as in market:de, in order.
func (s Segment) Labels() (labels []string) {
	for name, value := range s {
		labels = append(labels, name+":"+value)
	}
	slices.Sort(labels)
	return labels
}

// winsTie settles which of two events at one time stands: one that names a segment, and of two the lower text.
func (s Segment) winsTie(other Segment) bool {
	return len(s) > 0 && (len(other) == 0 || strings.Join(s.Labels(), "\n") < strings.Join(other.Labels(), "\n"))
}

// orderSegments gives each order the segment of its earliest event that names one.
func orderSegments(events []Event) map[string]Segment {
	segments, earliest := map[string]Segment{}, map[string]Event{}
	for i, e := range events {
		if len(e.Segment) == 0 || e.Order == "" && e.Type != Ordered {
			continue
		}
		id := orderID(i, e)
		if old, named := earliest[id]; !named || e.At.Before(old.At) || e.At.Equal(old.At) && e.Segment.winsTie(old.Segment) {
			segments[id], earliest[id] = e.Segment, e
		}
	}
	return segments
}

// Filter chooses the segments of a board, as in "market:de,market:at,channel:app". The empty one is the whole shop.
type Filter string

// Labels returns the parts of f.
func (f Filter) Labels() []string {
	return strings.FieldsFunc(string(f), func(r rune) bool { return r == ',' })
}

// byName returns the labels of each name, in the order of the names.
func (f Filter) byName() (groups [][]string) {
	labels := map[string][]string{}
	for _, label := range f.Labels() {
		name, _, _ := strings.Cut(label, ":")
		labels[name] = append(labels[name], label)
	}
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		groups = append(groups, labels[name])
	}
	return groups
}

// places returns every way to choose one label of each name.
func (f Filter) places() [][]string {
	places := [][]string{nil}
	for _, labels := range f.byName() {
		var longer [][]string
		for _, place := range places {
			for _, label := range labels {
				longer = append(longer, append(slices.Clone(place), label))
			}
		}
		places = longer
	}
	return places
}

// kept returns the labels under which a fact can still be found.
func (s *Shop) kept(f fact) []string {
	return slices.DeleteFunc(f.segment.Labels(), func(label string) bool { return s.Removed[label] })
}

// only returns the shop with some of its facts.
func (s *Shop) only(keep func(fact) bool) *Shop {
	part := *s
	part.facts = slices.DeleteFunc(slices.Clone(s.facts), func(f fact) bool { return !keep(f) })
	return &part
}

// within returns the shop with the facts that have one of the filter's values for each of its names.
func (s *Shop) within(filter Filter) *Shop {
	if filter == "" {
		return s
	}
	groups := filter.byName()
	return s.only(func(f fact) bool {
		kept := s.kept(f)
		return !slices.ContainsFunc(groups, func(labels []string) bool {
			return !slices.ContainsFunc(labels, func(label string) bool { return slices.Contains(kept, label) })
		})
	})
}

// BySegment returns the share of each combination of values, under its labels with commas between them.
func (s *Shop) BySegment() map[string]*Shop {
	parts := map[string]*Shop{}
	for _, f := range s.facts {
		if name := strings.Join(s.kept(f), ","); name != "" {
			if parts[name] == nil {
				parts[name] = s.only(func(fact) bool { return false })
			}
			parts[name].facts = append(parts[name].facts, f)
		}
	}
	return parts
}

// own returns what one label has set for a product.
func (s *Shop) own(label, id string) Product {
	if s.Removed[label] {
		return nil
	}
	return s.segmentCatalogs[label][id]
}

// Shown returns a product as the boards of a filter show it, with its currency and whether it is in stock.
func (s *Shop) Shown(filter Filter, id string) Product {
	shown := Product{}
	for _, field := range []string{"productName", "price", "url", "imageUrl"} {
		from := s.Catalog[id]
		for _, labels := range filter.byName() {
			if own := s.own(labels[0], id); len(labels) == 1 && own[field] != nil {
				from = own
				break
			}
		}
		if shown[field] = from[field]; field == "price" {
			shown["currency"] = cmp.Or(from.Text("currency"), Currency)
		}
	}
	variants := s.variants()[id]
	shown["inStock"] = slices.ContainsFunc(filter.places(), func(place []string) bool { return s.inStock(place, id, variants) })
	return shown
}
