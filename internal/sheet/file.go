// Package sheet reads CSV, JSON Lines, .xlsx and Parquet files as people and their spreadsheets save them.
package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
)

// Options say how to read a file, where that cannot be detected.
type Options struct {
	Encoding  string   // a WHATWG label; a byte-order mark wins, and the default is UTF-8
	Delimiter rune     // found from the header by default
	Header    []string // for a table that has none
	Sheet     string   // of a workbook in which several have data

	limits limits // the defaults, except in tests
}

// Record is a row of a table, or a line of JSON.
type Record struct {
	Line   int      // in a workbook or a Parquet file, the row
	Cells  []string // trimmed; valid until the next call of Next
	JSON   string
	Fault  string // why a row cannot be read, if so
	Stored Stored
}

// File is an open file, which must be closed. It is a table if it has a Header.
type File struct {
	Header    []string
	Delimiter rune

	limits  limits
	next    func(*Record) error
	digest  hash.Hash
	closers []io.Closer
	unused  []bool // by place in the header
	lists   []string
}

// Open starts reading r, which may be gzipped. name is only used for its extension.
func Open(r io.Reader, name string, options Options, score HeaderScore) (*File, error) {
	f := &File{limits: cmp.Or(options.limits, defaultLimits), digest: sha256.New()}
	if err := f.open(r, name, options, score); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) open(r io.Reader, name string, options Options, score HeaderScore) error {
	content, err := decompress(r, f.digest)
	if err != nil {
		return err
	}
	start, err := content.Peek(signatureBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := refuseOtherFormats(start); err != nil {
		return err
	}
	isWorkbook := bytes.HasPrefix(start, []byte(zipSignature))
	if !isWorkbook && !isParquet(start) {
		return f.openText(content, name, options, score)
	}
	whole, err := f.copyToScratch(content)
	switch {
	case err != nil:
		return err
	case isWorkbook:
		return f.openWorkbook(whole, options, score)
	}
	return f.openParquet(whole, options)
}

// SetColumnUse names the columns that nothing reads, and those that may hold lists. Call it before Next.
// An unused column of a workbook or a Parquet file then causes no error, and its cells may be left empty.
func (f *File) SetColumnUse(unused []string, lists ...string) {
	f.unused, f.lists = make([]bool, len(f.Header)), lists
	for place, name := range f.Header {
		f.unused[place] = slices.Contains(unused, name)
	}
}

func (f *File) reads(column int) bool {
	return column < len(f.Header) && f.Header[column] != "" && (f.unused == nil || !f.unused[column])
}

// Close removes the scratch files. It does not close what was given to Open.
func (f *File) Close() (err error) {
	for _, closer := range slices.Backward(f.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// Next reads the next record that is not empty, or returns io.EOF.
func (f *File) Next(record *Record) error { return f.next(record) }

// Digest identifies the decompressed bytes and the sheet, once Next has returned io.EOF.
func (f *File) Digest() []byte { return f.digest.Sum(nil) }

func decompress(r io.Reader, digest io.Writer) (_ *bufio.Reader, err error) {
	raw := bufio.NewReaderSize(r, 64<<10)
	r = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" {
		if r, err = gzip.NewReader(raw); err != nil {
			return nil, err
		}
	}
	return bufio.NewReaderSize(io.TeeReader(r, digest), signatureBytes), nil
}
