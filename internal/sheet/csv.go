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

func (f *File) openCSV(text *bufio.Reader, head []byte, options Options, score HeaderScore) error {
	delimiters := []rune{',', ';', '\t', '|'}
	if options.Delimiter != 0 {
		delimiters = []rune{options.Delimiter}
	}
	rows := &csvTable{file: f, source: rowRecorder{source: withLineFeeds(text, head), limit: f.limits.row}}
	if hasBareReturns(head) {
		head = returnsAsFeeds(head)
	}
	if options.Header != nil {
		f.Header, f.Delimiter = options.Header, fittingDelimiter(head, delimiters, len(options.Header))
	} else {
		var size int
		if size, rows.above = f.findHeader(head, delimiters, score); f.Header == nil {
			return errors.New("it has no header")
		}
		if size == headBytes {
			return fmt.Errorf("line %d is longer than %s for a header", rows.above, limitOf(headBytes))
		}
		_, _ = text.Discard(size) // it was peeked
	}
	rows.csv = newCSV(bufio.NewReaderSize(&rows.source, 64<<10), f.Delimiter)
	f.next = rows.next
	return nil
}

// findHeader sets the header and the delimiter, and returns the bytes and the lines down to the end of the header.
func (f *File) findHeader(head []byte, delimiters []rune, score HeaderScore) (size, lines int) {
	search, end, number := headerSearch{score: score}, 0, 0
	for line := range bytes.Lines(head) {
		if end, number = end+len(line), number+1; number > maxTitleLines {
			break
		}
		for _, delimiter := range delimiters {
			if row := splitLeniently(line, delimiter); trimCells(row) && search.consider(row) {
				f.Header, f.Delimiter, size, lines = search.header, delimiter, end, number
			}
			if search.complete {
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

// trimCells trims the cells, and reports whether any is not empty.
func trimCells(cells []string) (filled bool) {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		filled = filled || cells[i] != ""
	}
	return filled
}

// csvTable turns the rows of delimited text into records. It is strict about quotes, because a lenient
// reader takes all that follows an unclosed quote for one cell, and the rows in it would be lost.
type csvTable struct {
	file   *File
	source rowRecorder
	csv    *csv.Reader
	above  int // lines before the first that csv sees
	line   int // where the last row started
}

func (r *csvTable) next(record *Record) error {
	header := r.file.Header
	for {
		cells, err := r.csv.Read()
		raw := r.source.take(r.csv.InputOffset())
		*record = Record{}
		if err == nil {
			record.Line, _ = r.csv.FieldPos(0)
		} else if cells, err = r.recoverRow(record, raw, err); err != nil {
			return err
		}
		record.Line += r.above
		r.line = record.Line
		if record.Fault != "" {
			return nil
		}
		// Files that were joined end to end repeat their header.
		if !trimCells(cells) || len(cells) > 1 && cells[1] == header[min(1, len(header)-1)] && slices.Equal(cells[1:], header[1:]) {
			continue
		}
		if len(cells) > len(header) {
			if trimCells(cells[len(header):]) {
				record.Fault = fmt.Sprintf("the row has %d cells, but the header has %d: a cell that holds %q needs quotes", len(cells), len(header), r.file.Delimiter)
			}
			cells = cells[:len(header)]
		}
		record.Cells = cells
		return nil
	}
}

// recoverRow handles an error of the CSV reader. It returns the row's cells, or sets its Fault, or refuses the file.
func (r *csvTable) recoverRow(record *Record, raw []byte, err error) ([]string, error) {
	fault, inRow := errors.AsType[*csv.ParseError](err)
	switch {
	case errors.Is(err, errRowTooLong) || r.source.overflowed:
		return nil, fmt.Errorf("the row after line %d is longer than %s, or a quote in it is never closed", max(r.line, r.above), limitOf(r.source.limit))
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

// rowRecorder keeps the bytes of the row that is being read, and limits them.
type rowRecorder struct {
	source     io.Reader
	limit      int
	kept       []byte
	taken      int   // how many of kept belong to earlier rows
	offset     int64 // of kept[taken] in the source
	overflowed bool
}

func (r *rowRecorder) Read(p []byte) (int, error) {
	if r.taken > 0 {
		r.kept, r.taken = append(r.kept[:0], r.kept[r.taken:]...), 0
	}
	if r.overflowed = len(r.kept) > r.limit; r.overflowed {
		return 0, errRowTooLong
	}
	n, err := r.source.Read(p)
	r.kept = append(r.kept, p[:n]...)
	return n, err
}

// take returns the bytes from the last call's end up to end.
func (r *rowRecorder) take(end int64) []byte {
	row := r.kept[r.taken:][:end-r.offset]
	r.taken, r.offset = r.taken+len(row), end
	return row
}
