package registry

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/hamba/avro/v2"
)

// Registries take namespaces with hyphens, which Debezium makes of a server's name.
func init() { avro.SkipNameValidation = true }

// avroStep reads one value and writes its JSON.
type avroStep func(w *writer)

// avroCompiler holds the step of each record type, since a type may hold itself.
type avroCompiler map[string]avroStep

func compileAvro(text string, referenced []reference) (func(*writer, []byte), error) {
	var (
		named  avro.SchemaCache
		schema avro.Schema
	)
	for _, next := range append(referenced, reference{text: text}) {
		var tree any
		err := json.Unmarshal([]byte(next.text), &tree)
		if err == nil {
			dropDefaults(tree)
			bare, _ := json.Marshal(tree) // it was read from JSON
			schema, err = avro.ParseBytesWithCache(bare, "", &named)
		}
		if err != nil {
			return nil, fmt.Errorf("the schema is not valid Avro: %w", err)
		}
	}
	step := avroCompiler{}.compile(schema)
	return func(w *writer, body []byte) {
		w.in = body
		if step(w); len(w.in) > 0 {
			w.fail(fmt.Errorf("%d bytes are left over, so it does not fit the schema", len(w.in)))
		}
	}, nil
}

// dropDefaults lets a schema be read whose defaults do not fit their types, as older registries allow.
// A record is read with the schema that it was written with, so it needs none.
func dropDefaults(tree any) {
	switch node := tree.(type) {
	case map[string]any:
		delete(node, "default")
		for _, child := range node {
			dropDefaults(child)
		}
	case []any:
		for _, child := range node {
			dropDefaults(child)
		}
	}
}

func (c avroCompiler) compile(schema avro.Schema) avroStep {
	switch s := schema.(type) {
	case *avro.RefSchema:
		return c.compile(s.Schema())
	case *avro.RecordSchema:
		return c.record(s)
	case *avro.UnionSchema:
		var branches []avroStep
		for _, branch := range s.Types() {
			branches = append(branches, c.compile(branch))
		}
		return oneOf(branches)
	case *avro.EnumSchema:
		var symbols []avroStep
		for _, symbol := range s.Symbols() {
			symbols = append(symbols, constant(quoted(symbol)))
		}
		return oneOf(symbols)
	case *avro.ArraySchema:
		return blocks('[', c.compile(s.Items()), ']')
	case *avro.MapSchema:
		value := c.compile(s.Values())
		return blocks('{', func(w *writer) { w.text(w.sized()); w.raw(":"); value(w) }, '}')
	case *avro.FixedSchema:
		size := int64(s.Size())
		return binaryStep(s.Logical(), func(w *writer) []byte { return w.take(size) })
	case *avro.PrimitiveSchema:
		return primitive(s)
	}
	return constant("null")
}

func (c avroCompiler) record(s *avro.RecordSchema) avroStep {
	if step, started := c[s.FullName()]; started {
		return step
	}
	type field struct {
		key   string
		value avroStep
	}
	var fields []field
	step := avroStep(func(w *writer) {
		w.open('{')
		for i := 0; i < len(fields) && w.ok(); i++ {
			w.raw(fields[i].key)
			fields[i].value(w)
			w.comma()
		}
		w.close('}')
	})
	c[s.FullName()] = step
	for _, f := range s.Fields() {
		fields = append(fields, field{quoted(f.Name()) + ":", c.compile(f.Type())})
	}
	return step
}

func constant(json string) avroStep { return func(w *writer) { w.raw(json) } }

// oneOf reads the index of a union's branch or an enum's symbol.
func oneOf(steps []avroStep) avroStep {
	return func(w *writer) {
		if index := w.long(); index < 0 || index >= int64(len(steps)) {
			w.fail(errCutShort)
		} else {
			steps[index](w)
		}
	}
}

// blocks reads an array or a map. A negative count is followed by the block's size.
func blocks(opening byte, element avroStep, closing byte) avroStep {
	return func(w *writer) {
		w.open(opening)
		for count := w.long(); count != 0 && w.ok(); count = w.long() {
			if count < 0 {
				count = -count
				w.long()
			}
			for ; count > 0 && w.ok(); count-- {
				element(w)
				w.comma()
			}
		}
		w.close(closing)
	}
}

func binaryStep(logical avro.LogicalSchema, read func(*writer) []byte) avroStep {
	if decimal, is := logical.(*avro.DecimalLogicalSchema); is {
		scale := decimal.Scale()
		return func(w *writer) { w.decimal(read(w), scale) }
	}
	return func(w *writer) { w.bytes(read(w)) }
}

// noOffset is the layout of a time that is read as the shop's.
const noOffset = "2006-01-02T15:04:05.999999999"

func unixNano(n int64) time.Time { return time.Unix(0, n) }

// avroTimes are the logical types that count from 1970.
var avroTimes = map[string]struct {
	at     func(int64) time.Time
	layout string
}{
	"date":                   {func(days int64) time.Time { return time.Unix(days*24*60*60, 0) }, time.DateOnly},
	"timestamp-millis":       {time.UnixMilli, time.RFC3339Nano},
	"timestamp-micros":       {time.UnixMicro, time.RFC3339Nano},
	"timestamp-nanos":        {unixNano, time.RFC3339Nano},
	"local-timestamp-millis": {time.UnixMilli, noOffset},
	"local-timestamp-micros": {time.UnixMicro, noOffset},
	"local-timestamp-nanos":  {unixNano, noOffset},
}

func primitive(s *avro.PrimitiveSchema) avroStep {
	switch s.Type() {
	case avro.String:
		return func(w *writer) { w.text(w.sized()) }
	case avro.Bytes:
		return binaryStep(s.Logical(), (*writer).sized)
	case avro.Int, avro.Long:
		logical, _ := s.Prop("logicalType").(string) // where the parser leaves a type that it does not know
		if s.Logical() != nil {
			logical = string(s.Logical().Type())
		}
		if kind, isTime := avroTimes[logical]; isTime {
			return func(w *writer) { w.time(kind.at(w.long()), kind.layout) }
		}
		return func(w *writer) { w.int(w.long()) }
	case avro.Boolean:
		return func(w *writer) { w.bool(w.littleEndian(1) != 0) }
	case avro.Float:
		return func(w *writer) { w.float(float64(math.Float32frombits(uint32(w.littleEndian(4)))), 32) }
	case avro.Double:
		return func(w *writer) { w.float(math.Float64frombits(w.littleEndian(8)), 64) }
	default:
		return constant("null")
	}
}

// long reads an integer. The library's reader is not used, since it copies every string and cannot say what is left.
func (w *writer) long() int64 {
	n, size := binary.Varint(w.in)
	if size <= 0 {
		w.fail(errCutShort)
		return 0
	}
	w.in = w.in[size:]
	return n
}

func (w *writer) take(size int64) (taken []byte) {
	if size < 0 || size > int64(len(w.in)) {
		w.fail(errCutShort)
		return nil
	}
	taken, w.in = w.in[:size], w.in[size:]
	return taken
}

func (w *writer) sized() []byte { return w.take(w.long()) }

func (w *writer) littleEndian(size int64) uint64 {
	var padded [8]byte
	copy(padded[:], w.take(size))
	return binary.LittleEndian.Uint64(padded[:])
}
