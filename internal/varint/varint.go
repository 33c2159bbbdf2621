// Package varint writes and reads runs of signed varints and length-prefixed texts.
// Stored facts and the importer's temporary file are made of them.
package varint

import "encoding/binary"

// Writer is the bytes written so far.
type Writer []byte

// Ints appends numbers.
func (w *Writer) Ints(numbers ...int64) {
	for _, n := range numbers {
		*w = binary.AppendVarint(*w, n)
	}
}

// Texts appends texts.
func (w *Writer) Texts(texts ...string) {
	for _, text := range texts {
		*w = append(binary.AppendVarint(*w, int64(len(text))), text...)
	}
}

// Flag returns the number that stands for a boolean.
func Flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// Reader reads what a Writer wrote. Once it has met damage it returns zeros, so a caller checks only at the end.
type Reader struct {
	bytes   []byte
	text    string // a copy of the bytes that all texts share; made when the first is read
	at      int
	damaged bool
}

// NewReader returns a reader of bytes. The texts that it returns do not refer to them.
func NewReader(bytes []byte) *Reader { return &Reader{bytes: bytes} }

// More reports whether anything is left to read.
func (r *Reader) More() bool { return r.at < len(r.bytes) }

// Fail marks the bytes as damaged.
func (r *Reader) Fail() { r.at, r.damaged = len(r.bytes), true }

// Damaged reports whether a read has failed.
func (r *Reader) Damaged() bool { return r.damaged }

// Int reads a number.
func (r *Reader) Int() int64 {
	n, size := binary.Varint(r.bytes[r.at:])
	if size <= 0 {
		r.Fail()
		return 0
	}
	r.at += size
	return n
}

// Bool reads a number that Flag gave.
func (r *Reader) Bool() bool { return r.Int() == 1 }

// Text reads a text.
func (r *Reader) Text() string {
	size := r.Int()
	if size < 0 || size > int64(len(r.bytes)-r.at) {
		r.Fail()
		return ""
	}
	if size == 0 {
		return ""
	}
	if r.text == "" {
		r.text = string(r.bytes)
	}
	r.at += int(size)
	return r.text[r.at-int(size) : r.at]
}
