package sheet

import (
	"math"
	"strconv"
	"strings"
)

// Stored is the type information that a workbook or a Parquet file has for a row, and CSV lacks.
type Stored struct {
	// Fractions are the cells that are stored as numbers and have a decimal point. They read only one way.
	Fractions []string
	// From1904 is set if a bare count of days starts in 1904.
	From1904 bool
}

// noteNumber notes a cell that is stored as a number, and returns it.
func (s *Stored) noteNumber(cell string) string {
	if strings.Contains(cell, ".") {
		s.Fractions = append(s.Fractions, cell)
	}
	return cell
}

// The sizes from which whole numbers may have lost their last digits.
const (
	exactInWorkbook = 1e15
	exactInDouble   = 1 << 53
	exactInFloat    = 1 << 24
)

// spellFloat writes a number of that many bits without the noise of binary arithmetic.
// A number of the size exact or more gets an exponent, by which the importer recognises a rounded id.
func spellFloat(number float64, bits int, exact float64) string {
	const digits = 15 // that a spreadsheet shows, and that any double keeps
	if math.Abs(number) >= exact {
		return strconv.FormatFloat(number, 'E', digits+1, 64)
	}
	spelled := strconv.FormatFloat(number, 'f', -1, bits)
	if len(spelled) > digits+1 && number != math.Trunc(number) {
		number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', digits-1, 64), 64)
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return spelled
}

// shopTime is the layout of a time without an offset.
const shopTime = "2006-01-02 15:04:05.999999999"
