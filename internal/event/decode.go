package event

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// ParseObject checks that text is one JSON object within the limits of an event.
func ParseObject(text string) (gjson.Result, error) {
	var reason string
	switch {
	case len(text) > MaxBytes:
		reason = fmt.Sprintf("the event has %d bytes; the limit is %d", len(text), MaxBytes)
	case !utf8.ValidString(text):
		reason = "the event is not UTF-8"
	case nestsTooDeep(text):
		reason = fmt.Sprintf("the event nests deeper than %d levels", MaxNesting)
	case !gjson.Valid(text):
		reason = "the event is not valid JSON"
		if strings.IndexByte(text, 0) >= 0 {
			reason = "the event holds a NUL byte"
		}
	default:
		if object := gjson.Parse(text); object.IsObject() {
			return object, nil
		}
		reason = "the event is not a JSON object"
	}
	return gjson.Result{}, &Rejection{Reason: reason}
}

// nestsTooDeep runs before gjson's validator, which recurses without a limit.
func nestsTooDeep(text string) bool {
	if strings.Count(text, "{")+strings.Count(text, "[") <= MaxNesting {
		return false
	}
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= MaxNesting; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > MaxNesting
}

// ValueOf keeps the spelling of a JSON value, so that a long integer stays exact.
func ValueOf(value gjson.Result) Value {
	switch value.Type {
	case gjson.String:
		return Value{Text, value.Str}
	case gjson.Number:
		return Value{Number, value.Raw}
	case gjson.True, gjson.False:
		return Value{Bool, value.Raw}
	case gjson.JSON:
		return Value{Nested, value.Raw}
	case gjson.Null:
		if value.Exists() {
			return Value{Kind: Null}
		}
	}
	return Value{}
}

// ReadJSON fills d from an event in shelfrank's own shape.
func (d *Draft) ReadJSON(text string) error {
	*d = Draft{}
	object, err := ParseObject(text)
	if err != nil {
		return err
	}
	var items, payload gjson.Result
	read := func(key, value gjson.Result) bool {
		switch key.Str {
		case "payload":
			payload = value
		case "items":
			if items.Type == gjson.Null {
				items = value
			}
		default:
			if field, known := FieldNamed(key.Str); known && d.Values[field].Blank() {
				d.Values[field] = ValueOf(value)
			}
		}
		return true
	}
	object.ForEach(read)
	if payload.IsObject() {
		payload.ForEach(read)
	}
	// Other people's events may have items of any shape.
	if !kinds[Type(d.Values[EventType].Text)].OfOrder() || items.Type == gjson.Null {
		return nil
	}
	return d.readItems(items)
}

func (d *Draft) readItems(items gjson.Result) error {
	wellFormed := items.IsArray()
	d.Items = []DraftItem{}
	items.ForEach(func(_, line gjson.Result) bool {
		var item DraftItem
		line.ForEach(func(key, value gjson.Result) bool {
			if field, known := FieldNamed(key.Str); known && field.OfItem() {
				item[field] = ValueOf(value)
			}
			return true
		})
		d.Items = append(d.Items, item)
		wellFormed = wellFormed && line.IsObject()
		return len(d.Items) <= MaxItems
	})
	if !wellFormed {
		return ErrMalformedItems
	}
	return nil
}
