package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"

	"github.com/shelfrank/shelfrank/internal/sheet"
)

// resolveAmbiguities decides the order of dates, the decimal mark and a new shop's currency, which only all the
// files together show. It returns the files that must be read again.
// A file's own clues come first; one day's export may have none, and then the others' count.
func (r *reading) resolveAmbiguities() (again []*file) {
	var all sheet.Spelling
	for _, f := range r.files {
		all.Add(f.clues)
		r.rules.Shop.Currency = cmp.Or(r.rules.Shop.Currency, f.currency)
	}
	for _, f := range r.files {
		f.resolveSpelling(all)
		otherCurrency := !r.hadCurrency && (f.twoCurrencies || f.currency != "" && f.currency != r.rules.Shop.Currency)
		if f.ambiguity == nil && (f.ambiguousDate != nil || f.ambiguousNumber != nil || otherCurrency) {
			again = append(again, f)
		}
	}
	return again
}

// resolveSpelling decides how the values that read two ways are meant, or sets f.ambiguity.
func (f *file) resolveSpelling(all sheet.Spelling) {
	if f.ambiguousDate != nil {
		f.spelling.Dates = cmp.Or(f.clues.Dates, all.Dates)
		if bits.OnesCount8(uint8(f.spelling.Dates)) != 1 {
			f.ambiguity = fmt.Errorf("%s, and the other dates do not settle it: say which with --dates day-first or --dates month-first", f.ambiguousDate)
		}
	}
	if f.ambiguousNumber != nil {
		f.spelling.Decimal = cmp.Or(f.clues.Decimal, all.Decimal)
		// Spreadsheets that write decimal commas separate cells with semicolons.
		if f.spelling.Decimal == 0 && !f.ambiguousComma && f.delimiter != ';' {
			f.spelling.Decimal, f.assumedPoint = sheet.Point, true
		}
		if bits.OnesCount8(uint8(f.spelling.Decimal)) != 1 {
			f.ambiguity = errors.Join(f.ambiguity, fmt.Errorf("%s, and the other numbers do not settle it: name the decimal mark with --decimal point or --decimal comma", f.ambiguousNumber))
		}
	}
}
