package registry

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/shelfrank/shelfrank/internal/event"
)

// scan adds the known fields of a message to w.fields, sorted by their places. They may be sent in any order.
func (m *message) scan(w *writer, in []byte) {
	start, sorted, previous := len(w.fields), true, 0
	for len(in) > 0 && w.err == nil {
		number, wire, size := protowire.ConsumeTag(in)
		if size < 0 {
			w.fail(errCutShort)
			return
		}
		var sent wireField
		sent, in = w.consume(in[size:], number, wire)
		place, known := int(number)-1, true
		if place >= len(m.fields) || m.fields[place].number != number { // most messages number their fields from 1 up
			place, known = m.places[number]
		}
		if !known {
			continue
		}
		f := &m.fields[place]
		if packed := f.brackets != "" && wire == protowire.BytesType && !f.merges; wire != f.wire && !packed {
			w.fail(errCutShort)
		}
		sent.place, sent.order, sorted, previous = place, len(w.fields), sorted && place >= previous, place
		if w.fields = append(w.fields, sent); len(w.fields) > event.MaxBytes/2 {
			w.fail(errTooLarge)
		}
	}
	if !sorted {
		slices.SortStableFunc(w.fields[start:], func(a, b wireField) int { return cmp.Compare(a.place, b.place) })
	}
}

// consume reads one value.
func (w *writer) consume(in []byte, number protowire.Number, wire protowire.Type) (sent wireField, rest []byte) {
	size := -1
	switch sent.wire = wire; wire {
	case protowire.VarintType:
		sent.number, size = protowire.ConsumeVarint(in)
	case protowire.BytesType:
		sent.bytes, size = protowire.ConsumeBytes(in)
	case protowire.Fixed64Type:
		sent.number, size = protowire.ConsumeFixed64(in)
	case protowire.Fixed32Type:
		var bits uint32
		bits, size = protowire.ConsumeFixed32(in)
		sent.number = uint64(bits)
	case protowire.StartGroupType:
		sent.bytes, size = protowire.ConsumeGroup(number, in)
	default:
	}
	if size < 0 {
		w.fail(errCutShort)
		return sent, nil
	}
	return sent, in[size:]
}

// writeObject writes a message whose type has no layout of its own.
func (m *message) writeObject(w *writer, sent []wireField) {
	w.open('{')
	m.writeFields(w, sent)
	w.close('}')
}

func (m *message) writeFields(w *writer, sent []wireField) {
	rest := sent
	for place := range m.fields {
		count := 0
		for count < len(rest) && rest[count].place == place {
			count++
		}
		f, own := &m.fields[place], rest[:count]
		if rest = rest[count:]; count == 0 && !f.implicit || f.oneof != nil && m.replaced(own[count-1], sent) {
			continue
		}
		w.raw(f.key)
		f.write(w, own)
		w.comma()
	}
}

// replaced reports whether another field of the same oneof was sent later.
func (m *message) replaced(one wireField, sent []wireField) bool {
	return slices.ContainsFunc(sent, func(other wireField) bool {
		return other.order > one.order && m.fields[other.place].oneof == m.fields[one.place].oneof
	})
}

// write writes all that was sent of one field.
func (f *protoField) write(w *writer, sent []wireField) {
	if f.brackets == "" {
		value := last(sent)
		if f.merges && len(sent) > 1 {
			value.bytes = nil
			for _, part := range sent {
				value.bytes = append(value.bytes, part.bytes...)
			}
		}
		f.value(w, value)
		return
	}
	w.open(f.brackets[0])
	for _, element := range sent {
		if element.wire == f.wire {
			f.value(w, element)
			w.comma()
			continue
		}
		for packed := element.bytes; len(packed) > 0 && w.ok(); w.comma() {
			element, packed = w.consume(packed, f.number, f.wire)
			f.value(w, element)
		}
	}
	w.close(f.brackets[1])
}

// last returns the value that stands, which is zero if none was sent.
func last(sent []wireField) wireField {
	if len(sent) == 0 {
		return wireField{}
	}
	return sent[len(sent)-1]
}

// at returns what was sent of the field at a place.
func at(sent []wireField, place int) []wireField {
	for len(sent) > 0 && sent[0].place < place {
		sent = sent[1:]
	}
	for len(sent) > 0 && sent[len(sent)-1].place > place {
		sent = sent[:len(sent)-1]
	}
	return sent
}
