package mapping

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/shelfrank/shelfrank/internal/event"
)

// envelope names a wrapping that is taken off each record before its fields are read.
type envelope string

const debezium envelope = "debezium"

// UnmarshalText refuses a name that is no envelope's.
func (e *envelope) UnmarshalText(name []byte) error {
	if *e = envelope(name); *e != debezium && *e != "" {
		return fmt.Errorf("envelope: %q is not %s", name, debezium)
	}
	return nil
}

// unavailable stands in a change event for a large value that did not change.
const unavailable = "__debezium_unavailable_value"

// change is one of Debezium's change events. The rows are JSON whose decimals are plain numbers.
type change struct {
	op                    string
	before, after, source string
	at                    time.Time
}

// readChange calls emit for the events of one change to a table.
func (r *Reader) readChange(object gjson.Result, headers Headers, emit Emit) {
	c, err := parseChange(object)
	switch {
	case err != nil:
		emit(nil, err)
	case c.op == "d":
		r.readRow(&c, c.before, headers, removing(emit))
	case c.op == "c" || c.op == "u" || c.op == "r":
		var order, line event.Value
		r.readRow(&c, c.after, headers, func(d *event.Draft, err error) {
			if err == nil {
				switch typeOf(d) {
				case event.LineUpdated:
					order, line = d.Values[event.OrderID], d.Values[event.LineID]
				case event.Updated:
					if c.op == "c" && d.Values[event.Hidden].Kind == event.Absent {
						d.Values[event.Hidden] = text("false") // an earlier row of this product may have been deleted
					}
				default:
				}
			}
			emit(d, err)
		})
		if c.op == "u" && !order.Blank() && c.before != "null" {
			// A line that moves to another order must leave the first.
			r.readRow(&c, c.before, headers, func(d *event.Draft, err error) {
				if err == nil && typeOf(d) == event.LineUpdated && isLogged(d.Values[event.OrderID]) && isLogged(d.Values[event.LineID]) &&
					(d.Values[event.OrderID] != order || d.Values[event.LineID] != line) {
					removing(emit)(d, nil)
				}
			})
		}
	default:
		emit(nil, &Skipped{"(debezium op " + c.op + ")"}) // a truncate or a message
	}
}

func typeOf(d *event.Draft) event.Type { return event.Type(d.Values[event.EventType].Text) }

// readRow applies the mapping to a change whose row is the one given.
func (r *Reader) readRow(c *change, row string, headers Headers, emit Emit) {
	changedAt := "null"
	if !c.at.IsZero() {
		changedAt = c.at.UTC().Format(`"` + time.RFC3339Nano + `"`)
	}
	object := gjson.Parse(`{"op":"` + c.op + `","changedAt":` + changedAt + `,"row":` + row +
		`,"source":` + c.source + `,"before":` + c.before + `,"after":` + c.after + `}`)
	r.read(&record{mapping: r.mapping, object: object, outer: object, headers: headers}, func(d *event.Draft, err error) {
		if err == nil {
			for _, field := range [...]event.Field{event.OccurredAt, event.PlacedAt, event.LaunchedAt} {
				d.Values[field] = columnTime(d.Values[field])
			}
			if c.op != "d" {
				err = checkDecimals(d)
			}
		}
		if err != nil {
			d = nil
		}
		emit(d, err)
	})
}

// removing turns the event of a row into the one that takes it back.
func removing(emit Emit) Emit {
	return func(d *event.Draft, err error) {
		if err != nil {
			emit(nil, err)
			return
		}
		removal := event.Draft{Labels: d.Labels}
		removal.Values[event.OccurredAt], removal.Values[event.Segment] = d.Values[event.OccurredAt], d.Values[event.Segment]
		var ids []event.Field
		eventType := typeOf(d)
		switch eventType {
		case event.LineUpdated:
			ids, removal.Values[event.Quantity] = []event.Field{event.OrderID, event.LineID}, text("0")
		case event.Ordered, event.OrderUpdated, event.Cancelled, event.Expired:
			ids, eventType = []event.Field{event.OrderID}, event.Cancelled
		case event.Updated:
			ids, removal.Values[event.Hidden] = []event.Field{event.ProductID}, text("true")
		case event.Liked:
			ids, eventType = []event.Field{event.ProductID, event.UserID}, event.Unliked
		default:
			emit(nil, &Skipped{"(debezium op d)"})
			return
		}
		removal.Values[event.EventType] = text(string(eventType))
		for _, id := range ids {
			if removal.Values[id] = d.Values[id]; !isLogged(d.Values[id]) {
				emit(nil, &event.Rejection{Field: id.String(), Reason: "is missing from the deleted row: set REPLICA IDENTITY FULL on its table"})
				return
			}
		}
		emit(&removal, nil)
	}
}

// isLogged reports whether an old row really has an id. Where PostgreSQL logs only the key,
// Debezium fills the other columns with null, or with 0 or "" if they cannot be null.
func isLogged(id event.Value) bool { return !id.Blank() && id.Text != "0" }

// parseChange reads a change event with or without Kafka Connect's schema, whole or flattened.
func parseChange(object gjson.Result) (c change, err error) {
	var schema gjson.Result
	if payload := object.Get("payload"); payload.Exists() {
		if schema = object.Get("schema"); schema.Exists() {
			object = payload
		}
	}
	if object.Type == gjson.Null {
		return c, &Skipped{"(tombstone)"}
	}
	before, after, source := object.Get("before"), object.Get("after"), object.Get("source")
	if c.op = object.Get("op").Str; c.op != "" && (before.Exists() || after.Exists() || source.IsObject()) {
		c.at, c.source = changeTime(timestamp(source, "ts_"), timestamp(object, "ts_")), cmp.Or(source.Raw, "null")
		schema = schema.Get(`fields.#(field=="after")`)
	} else { // ExtractNewRecordState has left the row alone
		c.at, c.source = changeTime(timestamp(object, "__source_ts_"), timestamp(object, "__ts_")), "null"
		before, after = gjson.Result{}, object
		if c.op = cmp.Or(object.Get("__op").Str, "u"); c.op == "d" || object.Get("__deleted").Bool() {
			c.op, before, after = "d", after, before
		}
	}
	scales := decimalScales(schema)
	if c.before, err = plainRow(before, scales); err == nil {
		c.after, err = plainRow(after, scales)
	}
	return c, err
}

// timestamp returns the finest of the times that Debezium gives under a prefix, or the zero time.
func timestamp(object gjson.Result, prefix string) time.Time {
	for _, unit := range [...]struct {
		name string
		size time.Duration
	}{{"ns", time.Nanosecond}, {"us", time.Microsecond}, {"ms", time.Millisecond}} {
		if count := object.Get(prefix + unit.name).Int(); count > 0 {
			return time.Unix(0, count*int64(unit.size))
		}
	}
	return time.Time{}
}

// changeTime orders the changes of a row. The database gives all changes of a transaction one time, and MySQL
// all of a second. The connector reads them in order, so a thousandth of its delay is added to tell them apart.
func changeTime(made, read time.Time) time.Time {
	if made.IsZero() {
		return read
	}
	return made.Add(min(max(read.Sub(made), 0), 24*time.Hour) / 1000)
}

// decimalScales returns the scale of each decimal column in Kafka Connect's schema of a row.
func decimalScales(schema gjson.Result) map[string]int {
	if !schema.Exists() {
		return nil
	}
	scales := map[string]int{}
	for _, column := range schema.Get(`fields.#(name=="org.apache.kafka.connect.data.Decimal")#`).Array() {
		scales[column.Get("field").Str] = int(column.Get("parameters.scale").Int())
	}
	return scales
}

// plainRow spells a row's decimals as numbers, and leaves out the columns whose values were not sent.
func plainRow(row gjson.Result, scales map[string]int) (plain string, err error) {
	if !row.IsObject() {
		return "null", nil
	}
	if len(scales) == 0 && !strings.Contains(row.Raw, `"scale"`) && !strings.Contains(row.Raw, unavailable) {
		return row.Raw, nil
	}
	var columns []string
	row.ForEach(func(name, value gjson.Result) bool {
		scale, isDecimal := scales[name.Str]
		spelled, integer := value.Raw, value
		if value.IsObject() && value.Get("scale").Type == gjson.Number && len(value.Map()) == 2 { // a VariableScaleDecimal
			scale, isDecimal, integer = int(value.Get("scale").Int()), true, value.Get("value")
		}
		if isDecimal && integer.Type == gjson.String {
			if number, readable := base64Decimal(integer.Str, scale); readable {
				spelled = number
			} else if !value.IsObject() {
				err = &event.Rejection{Field: name.Str, Reason: fmt.Sprintf("%.40q is not a decimal in base64, as its schema says", value.Str)}
			}
		}
		if value.Str != unavailable && value.Raw != `["`+unavailable+`"]` {
			columns = append(columns, name.Raw+":"+spelled)
		}
		return err == nil
	})
	return "{" + strings.Join(columns, ",") + "}", err
}

// checkDecimals names the cause of an amount that is still in base64, since nothing gave its scale.
func checkDecimals(d *event.Draft) error {
	for _, field := range [...]event.Field{event.FinalAmount, event.UnitPrice, event.Discount, event.Price, event.Quantity} {
		if v := d.Values[field]; v.Kind == event.Text && v.Text != "" && !isNumber(v.Text) {
			if _, err := base64.StdEncoding.DecodeString(v.Text); err == nil {
				return &event.Rejection{Field: field.String(), Reason: fmt.Sprintf(
					"%.40q is a decimal without its scale: give the column's in the mapping, as in {from: row.price, base64Scale: 2}", v.Text)}
			}
		}
	}
	return nil
}

// columnTime respells the days and nanoseconds since 1970 of some column types. The other units need no help.
func columnTime(v event.Value) event.Value {
	const midnight = "T00:00"
	if len(v.Text) == len(time.DateOnly) && v.Text[4] == '-' {
		return text(v.Text + midnight)
	}
	if v.Kind != event.Number {
		return v
	}
	switch count, _ := strconv.ParseInt(v.Text, 10, 64); {
	case count > 0 && count < 1e5:
		return text(time.Unix(count*24*60*60, 0).UTC().Format(time.DateOnly) + midnight)
	case count >= 1e17:
		return text(time.Unix(0, count).UTC().Format(time.RFC3339Nano))
	}
	return v
}
