package sheet

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// sheetRow is a row of a worksheet that has something in it.
type sheetRow struct {
	number, size int
	cells        []string
	stored       Stored
	faults       []cellFault
}

// cellFault says why a cell has no value. It matters only in a column that is read.
type cellFault struct {
	column int
	why    string
}

// storedCell is a cell as the sheet's XML has it.
type storedCell struct {
	kind, value       string
	column, style     int
	formula, hasValue bool
}

// rowScanner streams a worksheet. It stands in for excelize's Rows, which does not tell a date from a number
// or an error from a text, and takes broken XML for the end of the sheet.
type rowScanner struct {
	book   *workbook
	xml    *xmlScanner
	number int // of the last row
	ended  bool
}

func newRowScanner(book *workbook, content io.Reader) *rowScanner {
	return &rowScanner{book: book, xml: newXMLScanner(content, book.limits.row)}
}

// next fills row, whose cells it reuses, or returns io.EOF.
func (s *rowScanner) next(row *sheetRow) error {
	for !s.ended {
		s.xml.resetLimit()
		tag, err := s.xml.next()
		switch {
		case err != nil:
		case tag.closes("sheetData") || tag.closes("worksheet"):
			s.ended = true
		case tag.opens("row"):
			number, unnumbered := strconv.Atoi(tag.attribute("r"))
			if unnumbered != nil {
				number = s.number + 1
			}
			*row = sheetRow{number: number, cells: row.cells[:0], stored: Stored{From1904: s.book.from1904}}
			if err = s.readCells(row); err == nil {
				if s.number = number; row.size > 0 || row.faults != nil {
					return nil
				}
			}
		}
		if errors.Is(err, errRowTooLong) {
			return fmt.Errorf("the row after row %d is longer than %s", s.number, limitOf(s.book.limits.row))
		} else if err != nil {
			return fmt.Errorf("the sheet is damaged after row %d: %w", s.number, err)
		}
	}
	return io.EOF
}

// finish calls merged for each range of merged cells, and returns io.EOF. It reads the sheet to its end,
// because only then does the archive verify its checksum.
func (s *rowScanner) finish(merged func(first, last string) error) error {
	for {
		s.xml.resetLimit()
		tag, err := s.xml.next()
		if errors.Is(err, errXMLEnded) {
			return io.EOF
		} else if err != nil {
			return fmt.Errorf("the sheet is damaged: %w", err)
		}
		if first, last, isRange := strings.Cut(tag.attribute("ref"), ":"); isRange && tag.opens("mergeCell") {
			if err := merged(first, last); err != nil {
				return err
			}
		}
	}
}

func (s *rowScanner) readCells(row *sheetRow) error {
	cell := storedCell{column: -1}
	for {
		tag, err := s.xml.next()
		switch {
		case err != nil:
		case tag.opens("c"):
			cell = storedCell{kind: tag.attribute("t"), column: columnOf(tag.attribute("r"), cell.column+1)}
			if style := tag.attribute("s"); style != "" {
				cell.style, err = strconv.Atoi(style)
			}
		case tag.opens("f"):
			cell.formula = true
		case tag.opens("v"):
			cell.value, err = s.xml.text()
			cell.hasValue = cell.value != "" || cell.kind == "str"
		case tag.opens("is"):
			cell.value, err = s.xml.richText("is")
			cell.hasValue = true
		case tag.closes("c"):
			err = s.add(row, &cell)
		case tag.closes("row"):
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// columnOf returns the column of a cell, such as 0 for A7, or fallback if the cell has no name.
func columnOf(name string, fallback int) int {
	column := 0
	for i := 0; i < len(name) && name[i] >= 'A' && column <= excelize.MaxColumns; i++ {
		column = column*26 + int(name[i]&^0x20-'A') + 1
	}
	if column == 0 {
		return fallback
	}
	return column - 1
}

func (s *rowScanner) add(row *sheetRow, cell *storedCell) (err error) {
	text := cell.value
	switch {
	case cell.column < 0 || cell.column >= excelize.MaxColumns:
		return excelize.ErrColumnNumber
	case cell.formula && (!cell.hasValue || s.book.uncalculated && text == "0"):
		text, row.faults = "", append(row.faults, cellFault{cell.column, "has a formula that was never calculated: open the workbook in a spreadsheet, recalculate and save it"})
	case text == "":
	case cell.kind == "e":
		text, row.faults = "", append(row.faults, cellFault{cell.column, fmt.Sprintf("holds the error %.20s", text)})
	case cell.kind == "s":
		text, err = s.book.texts.get(text)
	case cell.kind == "b":
		text = strconv.FormatBool(text == "1" || text == "true")
	case cell.kind == "str":
		text = unescape(text)
	case cell.kind == "" || cell.kind == "n":
		text = row.stored.noteNumber(s.book.spellNumber(strings.TrimSpace(text), cell.style))
	}
	if text = strings.TrimSpace(text); text == "" || err != nil {
		return err
	}
	for len(row.cells) <= cell.column {
		row.cells = append(row.cells, "")
	}
	row.cells[cell.column] = text
	if row.size += len(text); row.size > s.book.limits.row {
		return errRowTooLong
	}
	return nil
}
