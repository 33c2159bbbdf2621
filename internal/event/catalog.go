package event

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// CategorySeparator stands between the levels of a nested category.
const CategorySeparator = " > "

// CleanCategory spells a category path the one way that boards know it: "Shoes > Trail".
func CleanCategory(path string) string {
	var levels []string
	for level := range strings.SplitSeq(path, ">") {
		if words := strings.Fields(level); len(words) > 0 {
			levels = append(levels, strings.Join(words, " "))
		}
	}
	return strings.Join(levels, CategorySeparator)
}

func (c *checker) changes(d *Draft, e *Event, calendar ranking.Calendar) []Change {
	var changes []Change
	if strings.Contains(string(e.Segment), "\n") {
		c.fail(Segment, "of a catalog update must have one name, not %s", e.Segment)
	} else if e.Segment != "" && d.Values[Currency].Kind != Absent {
		changes = append(changes, Change{Currency, e.Currency})
	}
	for field := ProductName; field < FieldCount; field++ {
		v := d.Values[field]
		switch {
		case field == Categories && (v.Kind != Absent || d.Categories != nil):
			changes = append(changes, Change{field, c.categories(v, d.Categories)})
		case field == LaunchedAt && !v.Blank():
			changes = append(changes, Change{field, c.launchTime(v, calendar)})
		case !v.Blank():
			changes = append(changes, Change{field, c.catalogValue(field, v)})
		case v.Kind != Absent:
			changes = append(changes, Change{Field: field})
		}
	}
	return changes
}

func (c *checker) catalogValue(field Field, v Value) string {
	switch field {
	case ParentID:
		return c.id(field, v, false)
	case ImageURL, URL:
		return c.text(field, v, MaxURLBytes)
	case Attributes:
		// A cell of a table holds the object as text.
		object := strings.TrimSpace(c.text(field, Value{Text, v.Text}, MaxAttributesBytes))
		if _, err := ParseObject(object); err != nil {
			c.fail(field, "must be a JSON object, not %.40s", v.Text)
		}
		return object
	case Price:
		price := c.amount(field, v)
		if price < 0 {
			c.fail(field, "must not be negative")
		}
		return price.String()
	case Hidden, InStock:
		flag, err := strconv.ParseBool(v.Text)
		if err != nil {
			c.fail(field, "must be true or false, not %.40q", v.Text)
		}
		return strconv.FormatBool(flag)
	default:
		return strings.TrimSpace(c.text(field, v, MaxNameBytes))
	}
}

// launchTime reads a time or a date, which may be in the future.
func (c *checker) launchTime(v Value, calendar ranking.Calendar) string {
	text := strings.TrimSpace(v.Text)
	at, readable := ParseTime(text, calendar)
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		at, readable = calendar.Instant(day), true
	} else if day, err := ranking.ParseDay(text); err == nil {
		at, readable = calendar.At(day, 0), true
	}
	if year := at.UTC().Year(); !readable || year < 1900 || year > 9999 {
		c.fail(LaunchedAt, "%.40q is neither a date, an RFC 3339 time nor a Unix time", v.Text)
	}
	return at.UTC().Format(time.RFC3339)
}

func (c *checker) categories(v Value, listed []string) string {
	var paths []string
	add := func(path Value) bool {
		clean := CleanCategory(c.text(Categories, path, MaxNameBytes))
		if clean != "" && !slices.Contains(paths, clean) {
			paths = append(paths, clean)
		}
		if strings.Count(clean, CategorySeparator) >= MaxLevels {
			c.fail(Categories, "has a path of more than %d levels", MaxLevels)
		}
		if len(paths) > MaxCategories {
			c.fail(Categories, "has more than %d entries", MaxCategories)
		}
		return c.fault == nil
	}
	if v.Kind == Nested && strings.HasPrefix(v.Text, "[") {
		gjson.Parse(v.Text).ForEach(func(_, path gjson.Result) bool { return add(ValueOf(path)) })
	} else {
		add(v)
	}
	for _, path := range listed {
		if !add(Value{Text, path}) {
			break
		}
	}
	return strings.Join(paths, "\n")
}
