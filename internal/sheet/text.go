package sheet

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// openText decodes a text file, and tells JSON from a table.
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
	if err := refuseNonText(head); err != nil {
		return err
	}
	start := bytes.TrimSpace(head)
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
	switch isWholeFile := err != nil; {
	case len(start) == 0 && isWholeFile:
		return errors.New("the file is empty")
	case isWholeFile && (start[0] == '{' || start[0] == '[') && json.Valid(head):
		f.next = jsonDocumentReader(head)
	case bytes.HasPrefix(bytes.TrimSpace(bytes.TrimPrefix(start, []byte("["))), []byte("{")) && start[0] == '[':
		return errors.New("it is a JSON array that is broken or large: give one event a line, as jq -c '.[]' does")
	case bytes.HasPrefix(bytes.TrimPrefix(start, []byte(`"`)), []byte("{")) || slices.Contains([]string{".jsonl", ".ndjson", ".json"}, extension):
		f.next = jsonLineReader(withLineFeeds(text, head), f.limits.row)
	default:
		return f.openCSV(text, head, options, score)
	}
	return nil
}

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

// hasBareReturns reports whether a file ends its lines with a carriage return alone, as Excel for Mac did.
func hasBareReturns(head []byte) bool {
	at := bytes.IndexAny(head, "\r\n")
	return at >= 0 && head[at] == '\r' && !bytes.HasPrefix(head[at:], []byte("\r\n"))
}

func returnsAsFeeds(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")) }

// withLineFeeds returns a reader of r in which every line ends with a line feed. head is the start of r.
func withLineFeeds(r io.Reader, head []byte) io.Reader {
	if hasBareReturns(head) {
		return lineFeedReader{r}
	}
	return r
}

type lineFeedReader struct{ io.Reader }

func (r lineFeedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	copy(p, returnsAsFeeds(p[:n]))
	return n, err
}
