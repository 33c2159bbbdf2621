package event

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// SegmentPrefix starts the name by which a mapping or a column gives one value of the segment, as in segment.market.
const SegmentPrefix = "segment."

// maxLabels bounds the work for one event. One with more names than a shop can have still counts for the whole shop.
const maxLabels = 32

// segment returns where an event happened. A stream repeats a few spellings, so what they mean is remembered.
func (r *Rules) segment(c *checker, d *Draft) ranking.Segment {
	const remembered = 2048
	object := d.Values[Segment]
	if object.Kind != Nested && len(d.Labels) == 0 {
		return ""
	}
	r.spelling = append(r.spelling[:0], object.Text...)
	for _, l := range d.Labels {
		r.spelling = append(append(append(append(r.spelling, 0), l.Name...), 0, byte(l.Value.Kind)), l.Value.Text...)
	}
	segment, known := r.segments[string(r.spelling)]
	if !known {
		if segment = c.segment(d.labels()); c.fault == nil && len(r.spelling) < 1024 {
			if r.segments == nil || len(r.segments) >= remembered {
				r.segments = map[string]ranking.Segment{}
			}
			r.segments[string(r.spelling)] = segment
		}
	}
	return segment
}

// labels returns the values of the segment by name. A field called segment that is no object has another meaning, and is ignored.
func (d *Draft) labels() map[string]Value {
	labels := map[string]Value{}
	if v := d.Values[Segment]; v.Kind == Nested && strings.HasPrefix(v.Text, "{") {
		gjson.Parse(v.Text).ForEach(func(name, value gjson.Result) bool {
			labels[name.Str] = ValueOf(value)
			return len(labels) <= maxLabels
		})
	}
	for _, l := range d.Labels {
		if !l.Value.Blank() {
			labels[l.Name] = l.Value
		}
	}
	return labels
}

func (c *checker) segment(values map[string]Value) ranking.Segment {
	if len(values) > maxLabels {
		c.fail(Segment, "has more than %d names", maxLabels)
	}
	var labels []ranking.Label
	for name, v := range values {
		l := ranking.Label{Name: name, Value: strings.TrimSpace(v.Text)}
		if v.Kind == Nested {
			c.fail(Segment, "has an object or an array for %.40q; a value is text or a number", name)
		} else if err := l.Check(); err == nil {
			labels = append(labels, l)
		} else if l.Value != "" {
			c.fail(Segment, "%v", err)
		}
	}
	return ranking.NewSegment(labels...)
}
