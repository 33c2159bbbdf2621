package mapping

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// The values of a condition's time.
const (
	past    = "past"
	future  = "future"
	current = "current" // of a span, START/END
)

func (c *condition) check() error {
	if !slices.Contains([]string{"", past, future, current}, c.Time) {
		return fmt.Errorf("time must be %s, %s or %s, not %q", past, future, current, c.Time)
	}
	if slices.Contains(c.Contains, "") {
		return fmt.Errorf("contains %q has an empty entry, which every value contains", c.Contains)
	}
	return nil
}

// wanted reports whether the mapping reads the record at all.
func (r *record) wanted() bool {
	doc := &r.mapping.doc
	return r.holds(doc.When) && (len(doc.Unless) == 0 || !r.holds(doc.Unless))
}

func (r *record) holds(when conditions) bool {
	for i := range when {
		c := &when[i]
		v, _ := r.value(c.From)
		same := func(listed string) bool { return strings.EqualFold(listed, v.Text) }
		switch {
		case c.Is == nil && c.Not == nil && c.Time == "" && v.Blank(),
			c.Is != nil && !slices.ContainsFunc(c.Is, same),
			slices.ContainsFunc(c.Not, same),
			!strings.HasPrefix(v.Text, c.Prefix),
			c.Positive && !positive(v.Text),
			c.Contains != nil && !containsAny(v.Text, c.Contains),
			c.Time != "" && !v.Blank() && !r.timeIs(c.Time, v.Text):
			return false
		}
	}
	return true
}

// positive reports whether a number is above 0, whichever its decimal mark.
func positive(number string) bool {
	first := strings.IndexAny(number, "123456789")
	return first >= 0 && !strings.ContainsAny(number[:first], "-−(")
}

func containsAny(value string, parts []string) bool {
	value = strings.ToLower(value)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(value, strings.ToLower(part)) })
}

// timeIs reports whether a time is past, future or current. Today's date without a time of day is both past
// and future. It never holds in JSON, because a record of a topic must give the same events whenever it is read.
func (r *record) timeIs(side, spelled string) bool {
	if r.importer == nil {
		return false
	}
	if side == current {
		start, end, _ := strings.Cut(spelled, "/")
		start, end = strings.TrimSpace(start), strings.TrimSpace(end)
		return (start == "" || r.timeIs(past, start)) && (end == "" || r.timeIs(future, end))
	}
	ahead := r.importer.Ahead(spelled)
	if side == past {
		return ahead <= 0
	}
	return ahead > 0 || ahead > -24*time.Hour && !strings.Contains(spelled, ":")
}
