package registry

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
)

// imports are files that Confluent's registry lets a schema import without a reference.
//
//go:embed imports
var imports embed.FS

// Some serializers register a map as a list of messages with the option map_entry, which the compiler forbids.
// An option that has no effect here takes its place.
var mapEntryOption = regexp.MustCompile(`\boption\s+map_entry\s*=\s*true`)

const entryMark = "option no_standard_descriptor_accessor = true"

func isEntry(t protoreflect.MessageDescriptor) bool {
	options, _ := t.Options().(*descriptorpb.MessageOptions)
	return t.IsMapEntry() || options.GetNoStandardDescriptorAccessor() && t.Fields().Len() == 2 && strings.HasSuffix(string(t.Name()), "Entry")
}

// wireField is one field of a message as it was sent.
type wireField struct {
	place  int // in its message's fields
	order  int // grows with each field that is read
	wire   protowire.Type
	number uint64
	bytes  []byte
}

// protoStep writes the JSON of one value.
type protoStep func(w *writer, value wireField)

// message is a compiled message type.
type message struct {
	fields []protoField // in the order of their numbers, in which they are usually sent
	places map[protowire.Number]int
}

type protoField struct {
	key      string
	number   protowire.Number
	wire     protowire.Type
	value    protoStep
	brackets string // of a list or a map
	oneof    protoreflect.OneofDescriptor
	merges   bool // a message, whose parts add up if it is sent twice
	implicit bool // a number, flag or enum that is not sent when it is zero
}

// protoCompiler holds the step of each message type, since a type may hold itself.
type protoCompiler map[protoreflect.FullName]protoStep

func compileProtobuf(ctx context.Context, text string, referenced []reference) (func(*writer, []byte), error) {
	const root = "(schema)"
	referenced = append(referenced, reference{root, text})
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{
		Accessor: func(path string) (io.ReadCloser, error) {
			if i := slices.IndexFunc(referenced, func(r reference) bool { return r.name == path }); i >= 0 {
				return io.NopCloser(strings.NewReader(mapEntryOption.ReplaceAllString(referenced[i].text, entryMark))), nil
			}
			if file, err := imports.Open("imports/" + path); err == nil {
				return file, nil
			}
			return nil, fmt.Errorf("%s is not among the schema's references", path)
		},
	})}
	files, err := compiler.Compile(ctx, root)
	if err != nil {
		return nil, fmt.Errorf("the schema is not valid Protobuf: %w", err)
	}
	file := &declared{nested: protoCompiler{}.declared(files[0].Messages())}
	return func(w *writer, body []byte) {
		w.in = body
		if chosen := file.choose(w); chosen == nil {
			w.fail(errors.New("its message indexes name no message of the schema"))
		} else {
			chosen.step(w, wireField{bytes: w.in})
		}
	}, nil
}

// declared is a message type with those that are declared within it.
type declared struct {
	step   protoStep
	nested []declared
}

func (c protoCompiler) declared(types protoreflect.MessageDescriptors) (list []declared) {
	for i := range types.Len() {
		// Confluent's serializers count the types that the schema's text declares.
		if t := types.Get(i); !t.IsMapEntry() {
			list = append(list, declared{c.message(t), c.declared(t.Messages())})
		}
	}
	return list
}

// choose reads the indexes that lead from a file to the record's type. No indexes stand for the first type.
func (d *declared) choose(w *writer) *declared {
	count := w.long()
	for range max(count, 1) {
		var index int64
		if count != 0 {
			index = w.long()
		}
		if count < 0 || index < 0 || index >= int64(len(d.nested)) {
			return nil
		}
		d = &d.nested[index]
	}
	return d
}

func (c protoCompiler) message(t protoreflect.MessageDescriptor) protoStep {
	if step, started := c[t.FullName()]; started {
		return step
	}
	m := &message{places: map[protowire.Number]int{}}
	write := m.layoutOf(t)
	step := func(w *writer, value wireField) {
		start := len(w.fields)
		if m.scan(w, value.bytes); w.ok() {
			write(w, w.fields[start:])
		}
		w.fields = w.fields[:start]
	}
	c[t.FullName()] = step

	var fields []protoreflect.FieldDescriptor
	for i := range t.Fields().Len() {
		fields = append(fields, t.Fields().Get(i))
	}
	slices.SortFunc(fields, func(a, b protoreflect.FieldDescriptor) int { return cmp.Compare(a.Number(), b.Number()) })
	for place, f := range fields {
		compiled := protoField{key: quoted(f.JSONName()) + ":", number: f.Number(), merges: f.Message() != nil}
		compiled.wire, compiled.value = c.value(f)
		compiled.implicit = !f.HasPresence() && f.Cardinality() != protoreflect.Repeated && compiled.wire != protowire.BytesType
		if oneof := f.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			compiled.oneof = oneof
		}
		if f.Message() != nil && isEntry(f.Message()) {
			compiled.brackets = "{}"
		} else if f.IsList() {
			compiled.brackets = "[]"
		}
		m.fields, m.places[f.Number()] = append(m.fields, compiled), place
	}
	return step
}

func (c protoCompiler) value(f protoreflect.FieldDescriptor) (protowire.Type, protoStep) {
	switch f.Kind() {
	case protoreflect.MessageKind:
		return protowire.BytesType, c.message(f.Message())
	case protoreflect.GroupKind:
		return protowire.StartGroupType, c.message(f.Message())
	case protoreflect.StringKind:
		return protowire.BytesType, func(w *writer, v wireField) { w.text(v.bytes) }
	case protoreflect.BytesKind:
		return protowire.BytesType, func(w *writer, v wireField) { w.bytes(v.bytes) }
	case protoreflect.EnumKind:
		return protowire.VarintType, enumStep(f.Enum())
	case protoreflect.BoolKind:
		return protowire.VarintType, func(w *writer, v wireField) { w.bool(v.number != 0) }
	case protoreflect.Int32Kind:
		return protowire.VarintType, writeInt32
	case protoreflect.Int64Kind:
		return protowire.VarintType, writeInt64
	case protoreflect.Sint32Kind, protoreflect.Sint64Kind:
		return protowire.VarintType, func(w *writer, v wireField) { w.int(protowire.DecodeZigZag(v.number)) }
	case protoreflect.Sfixed32Kind:
		return protowire.Fixed32Type, writeInt32
	case protoreflect.Sfixed64Kind:
		return protowire.Fixed64Type, writeInt64
	case protoreflect.Fixed32Kind:
		return protowire.Fixed32Type, writeUint
	case protoreflect.Fixed64Kind:
		return protowire.Fixed64Type, writeUint
	case protoreflect.FloatKind:
		return protowire.Fixed32Type, func(w *writer, v wireField) { w.float(float64(math.Float32frombits(uint32(v.number))), 32) }
	case protoreflect.DoubleKind:
		return protowire.Fixed64Type, func(w *writer, v wireField) { w.float(math.Float64frombits(v.number), 64) }
	default:
		return protowire.VarintType, writeUint
	}
}

func writeInt32(w *writer, v wireField) { w.int(int64(int32(v.number))) }
func writeInt64(w *writer, v wireField) { w.int(int64(v.number)) }
func writeUint(w *writer, v wireField)  { w.uint(v.number) }

func enumStep(enum protoreflect.EnumDescriptor) protoStep {
	if enum.FullName() == "google.protobuf.NullValue" {
		return func(w *writer, _ wireField) { w.raw("null") }
	}
	names := map[int32]string{}
	for i := enum.Values().Len() - 1; i >= 0; i-- { // the first name of a number stands
		names[int32(enum.Values().Get(i).Number())] = quoted(string(enum.Values().Get(i).Name()))
	}
	return func(w *writer, v wireField) {
		if name, known := names[int32(v.number)]; known {
			w.raw(name)
		} else {
			writeInt32(w, v)
		}
	}
}
