// Package sheet reads CSV, JSON Lines, .xlsx and Parquet files as people and their spreadsheets save them.
package sheet

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits, counted after decompression.
const (
	// MaxRowBytes is far above an event. A longer line of JSON is a fault of its own; a longer row of
	// a table refuses the file, since its end cannot be told from a quote that is never closed.
	MaxRowBytes = 16 << 20
	headBytes   = 256 << 10
)

// Options say what a file cannot say of itself.
type Options struct {
	Encoding  string   // a WHATWG label; a byte-order mark wins, and the default is UTF-8
	Delimiter rune     // found from the header by default
	Header    []string // for a table that has none
	Sheet     string   // of a workbook in which several have data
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

	next    func(*Record) error
	digest  hash.Hash
	closers []io.Closer
	unused  []bool // by place in the header
	lists   []string
}

// HeaderScore rates a row as a table's header. The first whole row is taken, or else the best.
type HeaderScore func(row []string) (recognised int, whole bool)

// Open starts reading r, which may be gzipped. name is only used for its extension.
func Open(r io.Reader, name string, options Options, score HeaderScore) (*File, error) {
	f := &File{digest: sha256.New()}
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
	if err := refuseForeign(start); err != nil {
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

func (f *File) openText(content io.Reader, name string, options Options, score HeaderScore) error {
	named, err := Encoding(options.Encoding)
	if err != nil {
		return err
	}
	text := bufio.NewReaderSize(transform.NewReader(content, unicode.BOMOverride(named.NewDecoder())), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if err := refuseUnlikeText(head); err != nil {
		return err
	}
	start := bytes.TrimSpace(head)
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	switch whole := err != nil; {
	case len(start) == 0 && whole:
		return errors.New("the file is empty")
	case whole && (start[0] == '{' || start[0] == '[') && json.Valid(head):
		f.next = documentReader(head)
	case bytes.HasPrefix(bytes.TrimSpace(bytes.TrimPrefix(start, []byte("["))), []byte("{")) && start[0] == '[':
		return errors.New("it is a JSON array that is broken or large: give one event a line, as jq -c '.[]' does")
	case bytes.HasPrefix(bytes.TrimPrefix(start, []byte(`"`)), []byte("{")) || slices.Contains([]string{".jsonl", ".ndjson", ".json"}, extension):
		f.next = lineReader(withLineFeeds(text, head))
	default:
		return f.openTable(text, head, options, score)
	}
	return nil
}

// Narrow names the columns that nothing reads, and those that may hold lists, before the first call of Next.
// What a workbook or a Parquet file has in an unused column is then no fault, and may be left out.
func (f *File) Narrow(unused []string, lists ...string) {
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

// Encoding returns the encoding with that label. The empty label is UTF-8.
func Encoding(label string) (encoding.Encoding, error) {
	named, err := htmlindex.Get(label)
	switch {
	case label == "" || named == unicode.UTF8:
		return encoding.Nop, nil // a decoder would hide bad bytes
	case err != nil:
		return nil, fmt.Errorf("%q is not an encoding such as windows-1252, shift_jis or euc-kr", label)
	}
	return named, nil
}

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

// withLineFeeds mends the line ends of a file whose head has only carriage returns, as Excel for Mac wrote them.
func withLineFeeds(r io.Reader, head []byte) io.Reader {
	if at := bytes.IndexAny(head, "\r\n"); at < 0 || head[at] == '\n' || bytes.HasPrefix(head[at:], []byte("\r\n")) {
		return r
	}
	return returnsToFeeds{r}
}

type returnsToFeeds struct{ io.Reader }

func (r returnsToFeeds) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

func lineReader(r io.Reader) func(*Record) error {
	lines, line := bufio.NewReaderSize(r, 64<<10), 0
	var kept []byte
	return func(record *Record) error {
		for {
			kept = kept[:0]
			err := bufio.ErrBufferFull
			for errors.Is(err, bufio.ErrBufferFull) {
				var part []byte
				if part, err = lines.ReadSlice('\n'); len(kept) <= MaxRowBytes {
					kept = append(kept, part...)
				}
			}
			if err != nil && (!errors.Is(err, io.EOF) || len(kept) == 0) {
				return err
			}
			line++
			*record = Record{Line: line, JSON: string(bytes.TrimSpace(kept))}
			if len(kept) > MaxRowBytes {
				record.Fault = fmt.Sprintf("the line is longer than the limit of %d MiB", MaxRowBytes>>20)
			}
			if record.JSON != "" || record.Fault != "" {
				return nil
			}
		}
	}
}

// documentReader reads a small file that is one valid JSON value: an object, or an array of them.
func documentReader(text []byte) func(*Record) error {
	values := json.NewDecoder(bytes.NewReader(text))
	if bytes.TrimSpace(text)[0] == '[' {
		_, _ = values.Token()
	}
	line, counted := 1, 0
	return func(record *Record) error {
		if !values.More() {
			return io.EOF
		}
		var value json.RawMessage
		err := values.Decode(&value)
		start := int(values.InputOffset()) - len(value)
		line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
		*record = Record{Line: line, JSON: string(value)}
		return err
	}
}
