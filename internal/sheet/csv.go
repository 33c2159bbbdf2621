package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxTitleLines is how far down a header is looked for.
const maxTitleLines = 50

func (f *File) openTable(text *bufio.Reader, head []byte, options Options, score HeaderScore) error {
	delimiters := []rune{',', ';', '\t', '|'}
	if options.Delimiter != 0 {
		delimiters = []rune{options.Delimiter}
	}
	fed, _ := io.ReadAll(withLineFeeds(bytes.NewReader(head), head))
	rows := &rowReader{file: f, source: recorder{source: withLineFeeds(text, head)}}
	if options.Header != nil {
		f.Header, f.Delimiter = options.Header, fittingDelimiter(fed, delimiters, len(options.Header))
	} else {
		var size int
		if size, rows.above = f.findHeader(fed, delimiters, score); f.Header == nil {
			return errors.New("it has no header")
		}
		if size == headBytes {
			return fmt.Errorf("line %d is longer than the limit of %d KiB for a header", rows.above, headBytes>>10)
		}
		_, _ = text.Discard(size) // it was peeked
	}
	rows.csv = newCSV(bufio.NewReaderSize(&rows.source, 64<<10), f.Delimiter)
	f.next = rows.next
	return nil
}

// findHeader returns the size and the number of the lines down to the header.
func (f *File) findHeader(head []byte, delimiters []rune, score HeaderScore) (size, lines int) {
	best, end, number := -1, 0, 0
	for line := range bytes.Lines(head) {
		if end, number = end+len(line), number+1; number > maxTitleLines {
			break
		}
		for _, delimiter := range delimiters {
			row := splitLeniently(line, delimiter)
			if !tidy(row) {
				continue
			}
			recognised, whole := score(row)
			if whole || recognised > best || recognised == best && len(row) > len(f.Header) {
				f.Header, f.Delimiter, best, size, lines = row, delimiter, recognised, end, number
			}
			if whole {
				return size, lines
			}
		}
	}
	return size, lines
}

// fittingDelimiter returns the one that cuts the most of the first lines into so many cells.
func fittingDelimiter(head []byte, delimiters []rune, cells int) rune {
	lines := bytes.SplitN(head, []byte("\n"), maxTitleLines)
	fits := func(delimiter rune) (count int) {
		for _, line := range lines {
			if got := len(splitLeniently(line, delimiter)); got == cells {
				count += 2
			} else if got > cells {
				count++
			}
		}
		return count
	}
	return slices.MaxFunc(delimiters, func(a, b rune) int { return fits(a) - fits(b) })
}

func newCSV(r io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = delimiter, -1, true
	reader.TrimLeadingSpace = delimiter != '\t' && delimiter != ' '
	return reader
}

func splitLeniently(row []byte, delimiter rune) []string {
	reader := newCSV(bytes.NewReader(row), delimiter)
	reader.LazyQuotes = true
	cells, _ := reader.Read() // with lazy quotes only an empty row fails
	return cells
}

// tidy trims the cells, and reports whether any says something.
func tidy(cells []string) (filled bool) {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		filled = filled || cells[i] != ""
	}
	return filled
}

// rowReader is strict about quotes, because a lenient reader takes all that
// follows an unclosed quote for one cell, and the rows in it would be lost.
type rowReader struct {
	file   *File
	source recorder
	csv    *csv.Reader
	above  int // lines before the first that csv sees
	line   int // where the last row started
}

func (r *rowReader) next(record *Record) error {
	header := r.file.Header
	for {
		cells, err := r.csv.Read()
		raw := r.source.take(r.csv.InputOffset())
		*record = Record{}
		if err == nil {
			record.Line, _ = r.csv.FieldPos(0)
		} else if cells, err = r.mend(record, raw, err); err != nil {
			return err
		}
		record.Line += r.above
		r.line = record.Line
		if record.Fault != "" {
			return nil
		}
		// Files that were joined end to end repeat their header.
		if !tidy(cells) || len(cells) > 1 && cells[1] == header[min(1, len(header)-1)] && slices.Equal(cells[1:], header[1:]) {
			continue
		}
		if len(cells) > len(header) {
			if tidy(cells[len(header):]) {
				record.Fault = fmt.Sprintf("the row has %d cells, but the header has %d: a cell that holds %q needs quotes", len(cells), len(header), r.file.Delimiter)
			}
			cells = cells[:len(header)]
		}
		record.Cells = cells
		return nil
	}
}

func (r *rowReader) mend(record *Record, raw []byte, err error) ([]string, error) {
	fault, inRow := errors.AsType[*csv.ParseError](err)
	switch {
	case errors.Is(err, errRowTooLong) || r.source.overflowed:
		return nil, fmt.Errorf("the row after line %d is longer than the limit of %d MiB, or a quote in it is never closed", max(r.line, r.above), MaxRowBytes>>20)
	case !inRow:
		return nil, err
	case errors.Is(err, csv.ErrBareQuote): // as in 12" pizza
		record.Line = fault.StartLine
		return splitLeniently(raw, r.file.Delimiter), nil
	case bytes.Contains(bytes.TrimSpace(raw), []byte("\n")):
		return nil, fmt.Errorf("a quote that opens on line %d is not closed properly", fault.StartLine+r.above)
	}
	record.Line, record.Fault = fault.StartLine, "a quoted cell is not closed properly"
	return nil, nil
}

var errRowTooLong = errors.New("row too long")

// recorder keeps the bytes of the row that is being read, and limits them.
type recorder struct {
	source     io.Reader
	kept       []byte
	taken      int   // how many of kept belong to earlier rows
	offset     int64 // of kept[taken] in the source
	overflowed bool
}

func (r *recorder) Read(p []byte) (int, error) {
	if r.taken > 0 {
		r.kept, r.taken = append(r.kept[:0], r.kept[r.taken:]...), 0
	}
	if r.overflowed = len(r.kept) > MaxRowBytes; r.overflowed {
		return 0, errRowTooLong
	}
	n, err := r.source.Read(p)
	r.kept = append(r.kept, p[:n]...)
	return n, err
}

// take returns the bytes from the last call's end up to end.
func (r *recorder) take(end int64) []byte {
	row := r.kept[r.taken:][:end-r.offset]
	r.taken, r.offset = r.taken+len(row), end
	return row
}
