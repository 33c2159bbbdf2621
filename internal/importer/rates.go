package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// rateHeaders are the headers that the currency, the rate and its first day may have.
var rateHeaders = [...][]string{{"currency", "currencycode"}, {"rate", "exchangerate"}, {"from", "date", "day", "validfrom"}}

// rateColumns are the places of those three in a row.
type rateColumns [len(rateHeaders)]int

func findRateColumns(header []string) (columns rateColumns, found int, fault error) {
	for i, names := range rateHeaders {
		named := func(title string) bool { return slices.Contains(names, mapping.HeaderKey(title)) }
		if columns[i] = slices.IndexFunc(header, named); columns[i] < 0 {
			fault = fmt.Errorf("it has no column %q: it needs currency, rate and from, or --header to name them; its columns are %.60q", names[0], header[:min(len(header), 100)])
		} else if found++; slices.ContainsFunc(header[columns[i]+1:], named) {
			fault = fmt.Errorf("two columns could be %q: rename one", names[0])
		}
	}
	return columns, found, fault
}

// ReadRates reads a table with the columns currency, rate and from. One faulty row refuses it,
// since the rate before that row would silently serve its days.
func ReadRates(name string, table sheet.Options, spelling sheet.Spelling, calendar ranking.Calendar) ([]ledger.Rate, error) {
	f := &file{name: name, spelling: spelling}
	defer func() { _ = f.copy.Close() }()
	if err := f.prepare(); err != nil {
		return nil, err
	}
	rates, err := f.readRates(table, calendar)
	if f.ambiguousDate == nil && f.ambiguousNumber == nil {
		return rates, err
	}
	if f.resolveSpelling(f.clues); f.ambiguity != nil {
		return nil, f.ambiguity
	}
	return f.readRates(table, calendar)
}

func (f *file) readRates(table sheet.Options, calendar ranking.Calendar) ([]ledger.Rate, error) {
	raw, err := f.open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = raw.Close() }()
	source, err := sheet.Open(raw, f.name, table, func(row []string) (int, bool) {
		_, found, _ := findRateColumns(row)
		return found, found == len(rateHeaders)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	defer func() { _ = source.Close() }()
	if source.Header == nil {
		return nil, fmt.Errorf("%s: rates are read from CSV with the columns currency, rate and from, not from JSON", f.name)
	}
	columns, _, err := findRateColumns(source.Header)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	var (
		rates []ledger.Rate
		fault error
		given = map[ledger.Rate]ranking.Rate{} // by currency and day
		c     = checker{file: f, record: new(sheet.Record), values: sheet.Values{Calendar: calendar, Known: f.spelling}}
	)
	// It reads on after a fault, since a later row may settle how an earlier one is spelled.
	for err = source.Next(c.record); err == nil; err = source.Next(c.record) {
		c.values.Stored = c.record.Stored
		r, bad := c.rate(columns)
		key := ledger.Rate{Currency: r.Currency, From: r.From}
		switch earlier, repeated := given[key]; {
		case bad == nil && !repeated:
			rates, given[key] = append(rates, r), r.Rate
		case bad == nil && earlier != r.Rate:
			bad = fmt.Errorf("%s has two rates from %s: %s and %s", r.Currency, r.From, earlier, r.Rate)
		}
		if bad != nil && fault == nil {
			fault = fmt.Errorf("%s; no rate was set", c.located(bad))
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	if f.delimiter, f.findings = source.Delimiter, *c.finish(); fault == nil && rates == nil {
		fault = fmt.Errorf("%s: it has no rates", f.name)
	}
	return rates, fault
}

func (c *checker) rate(columns rateColumns) (r ledger.Rate, err error) {
	cells := c.record.Cells
	if c.record.Fault != "" || len(cells) <= slices.Max(columns[:]) {
		return r, errors.New(cmp.Or(c.record.Fault, "the row lacks a cell for currency, rate or from"))
	}
	var badCurrency, badRate, badDay error
	if r.Currency = strings.ToUpper(cells[columns[0]]); !event.IsCurrency(r.Currency) {
		badCurrency = fmt.Errorf("currency must be a code of three letters such as EUR, not %.40q", cells[columns[0]])
	}
	if number, err := c.values.Number(cells[columns[1]]); err != nil {
		badRate = c.unreadable("rate", cells[columns[1]], err)
	} else if r.Rate, err = ranking.ParseRate(number); err != nil {
		badRate = fmt.Errorf("rate %w", err)
	}
	at, err := c.values.Time(cells[columns[2]])
	if err == nil && (at.Year() <= 1973 || at.Year() > 9999) { // a small number reads as a Unix time
		err = errors.New("is not a date such as 2026-04-15")
	}
	if err != nil {
		badDay = c.unreadable("from", cells[columns[2]], err)
	} else {
		r.From = c.values.Calendar.Day(at)
	}
	return r, cmp.Or(badCurrency, badRate, badDay)
}
