package registry

import (
	"math/big"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// layoutOf returns how a message of type t is written: as an object, unless it is a map's entry or a well-known type.
func (m *message) layoutOf(t protoreflect.MessageDescriptor) func(*writer, []wireField) {
	name, count := string(t.FullName()), t.Fields().Len()
	integer := func(sent []wireField, place int) int64 { return int64(last(at(sent, place)).number) }
	switch {
	case isEntry(t):
		return m.writeEntry
	case name == "google.protobuf.Timestamp":
		return func(w *writer, sent []wireField) {
			w.time(time.Unix(integer(sent, 0), integer(sent, 1)), time.RFC3339Nano)
		}
	case name == "google.protobuf.Duration":
		return func(w *writer, sent []wireField) { w.billionths(integer(sent, 0), integer(sent, 1)) }
	case name == "google.protobuf.Value":
		return func(w *writer, sent []wireField) {
			if len(sent) == 0 {
				w.raw("null")
			} else {
				m.fields[last(sent).place].value(w, last(sent))
			}
		}
	case count == 1 && (name == "google.protobuf.Struct" || name == "google.type.Decimal" ||
		strings.HasPrefix(name, "google.protobuf.") && strings.HasSuffix(name, "Value")): // a wrapper or a ListValue
		return func(w *writer, sent []wireField) { m.fields[0].write(w, sent) }
	case name == "google.type.Date":
		return func(w *writer, sent []wireField) {
			w.time(time.Date(int(integer(sent, 0)), time.Month(integer(sent, 1)), int(integer(sent, 2)), 0, 0, 0, 0, time.UTC), time.DateOnly)
		}
	case name == "google.type.Money":
		return func(w *writer, sent []wireField) {
			w.open('{')
			m.writeFields(w, sent)
			w.raw(`"amount":`)
			w.billionths(integer(sent, 1), integer(sent, 2))
			w.close('}')
		}
	case name == "confluent.type.Decimal":
		return func(w *writer, sent []wireField) { w.decimal(last(at(sent, 0)).bytes, int(int32(integer(sent, 2)))) }
	}
	return m.writeObject
}

// writeEntry writes a key and its value. A key in JSON is always a string.
func (m *message) writeEntry(w *writer, sent []wireField) {
	start := len(w.out)
	if m.fields[0].write(w, at(sent, 0)); w.out[start] != '"' {
		w.out = append(slices.Insert(w.out, start, '"'), '"')
	}
	w.raw(":")
	m.fields[1].write(w, at(sent, 1))
}

// billionths writes whole + nanos / 10^9 exactly.
func (w *writer) billionths(whole, nanos int64) {
	sum := big.NewRat(nanos, 1e9)
	w.raw(strings.TrimSuffix(strings.TrimRight(sum.Add(sum, big.NewRat(whole, 1)).FloatString(9), "0"), "."))
}
