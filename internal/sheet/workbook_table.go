package sheet

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/xuri/excelize/v2"
)

// sheetTable turns the rows of a worksheet into records.
type sheetTable struct {
	file      *File
	rows      *rowScanner
	ahead     []sheetRow // read in search of the header
	row       sheetRow
	headerRow int
}

func (f *File) openSheet(book *workbook, sheet worksheet, header []string, score HeaderScore) error {
	content, err := sheet.part.Open()
	if err != nil {
		return err
	}
	f.closers = append(f.closers, content)
	table := &sheetTable{file: f, rows: newRowScanner(book, content)}
	if f.Header, f.next = header, table.next; header == nil {
		if err := table.findHeader(score); err != nil {
			return fmt.Errorf("sheet %q: %w", sheet.name, err)
		}
	}
	return nil
}

func (t *sheetTable) findHeader(score HeaderScore) error {
	search, above := headerSearch{score: score}, 0
	for size := 0; len(t.ahead) < maxTitleLines && !search.complete; {
		var row sheetRow
		if err := t.rows.next(&row); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		t.ahead = append(t.ahead, row)
		if size += row.size; size > headBytes {
			break
		}
		if search.consider(row.cells) {
			t.file.Header, t.headerRow, above = search.header, row.number, len(t.ahead)
		}
	}
	if t.ahead = t.ahead[above:]; t.file.Header == nil {
		return fmt.Errorf("it has no header within %s", limitOf(headBytes))
	}
	return nil
}

func (t *sheetTable) next(record *Record) error {
	header, row := t.file.Header, &t.row
	for {
		if len(t.ahead) > 0 {
			*row, t.ahead = t.ahead[0], t.ahead[1:]
		} else if err := t.rows.next(row); errors.Is(err, io.EOF) {
			return t.rows.finish(t.refuseMerged)
		} else if err != nil {
			return err
		}
		// A cell beside the table is a note, and shifts no other as it would in CSV.
		for len(row.cells) < len(header) {
			row.cells = append(row.cells, "")
		}
		cells := row.cells[:len(header)]
		*record = Record{Line: row.number, Cells: cells, Stored: row.stored}
		for _, fault := range row.faults {
			if t.file.reads(fault.column) {
				record.Fault = fmt.Sprintf("column %q %s", header[fault.column], fault.why)
				return nil
			}
		}
		if trimCells(cells) && !slices.Equal(cells, header) {
			return nil
		}
	}
}

// refuseMerged is for cells that are merged down a column. All but the first are stored as empty,
// and the sheet says so only after its last row.
func (t *sheetTable) refuseMerged(first, last string) error {
	left, top, firstErr := excelize.CellNameToCoordinates(first)
	right, bottom, lastErr := excelize.CellNameToCoordinates(last)
	for column := left - 1; column < right && top > t.headerRow && bottom > top; column++ {
		if t.file.reads(column) {
			return fmt.Errorf("the cells %s:%s (%s) are merged: unmerge them, and give each row its value", first, last, t.file.Header[column])
		}
	}
	return errors.Join(firstErr, lastErr)
}
