package main

import (
	"errors"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// fileFlags say how files are read, for both imports and for trying a mapping.
type fileFlags struct {
	Files []string `arg:"" name:"file" help:"CSV or JSON Lines, also gzipped; - is standard input."`

	Preset            string            `xor:"mapping" placeholder:"NAME" group:"Mapping" help:"A mapping that ships with shelfrank, such as shopify. See shelfrank mapping list."`
	Mapping           string            `xor:"mapping" placeholder:"FILE" group:"Mapping" help:"A mapping file."`
	Column            map[string]string `mapsep:"none" placeholder:"FIELD=HEADER" group:"Mapping" help:"Read a field from that column or JSON path. Repeat it for each field. Other fields are read under their own names."`
	Type              string            `placeholder:"TYPE" group:"Mapping" help:"The event type of every row, such as ORDER_CREATED."`
	TypeValue         map[string]string `mapsep:"none" placeholder:"VALUE=TYPE" group:"Mapping" help:"Translate a value of the type column, as pv=PRODUCT_VIEWED or cart=skip. Repeat it for each value."`
	CategorySeparator string            `placeholder:"TEXT" group:"Mapping" help:"What stands between several categories in one cell. The default is |."`
	Segment           []string          `sep:"none" placeholder:"NAME:VALUE" group:"Mapping" help:"Give every row this segment, such as market:de. Repeat it for each name. To read it from a column: --column segment.market=Country."`

	spellingFlags `embed:""`
}

// spellingFlags say how to read a file, where that cannot be detected.
type spellingFlags struct {
	Header    []string `placeholder:"A,B,C" group:"Spelling" help:"The column names of files that have no header."`
	Sheet     string   `placeholder:"NAME" group:"Spelling" help:"The sheet to read, of a workbook in which several have data."`
	Encoding  string   `placeholder:"NAME" group:"Spelling" help:"Such as windows-1252. UTF-8, and UTF-16 with a byte-order mark, need no flag."`
	Delimiter string   `placeholder:"CHAR" group:"Spelling" help:"What stands between cells. A comma, semicolon, tab or | needs no flag."`
	Dates     string   `enum:"auto,day-first,month-first" default:"auto" group:"Spelling" help:"How 01/02/2026 is read: day-first or month-first. With auto the files' other dates must show it."`
	Decimal   string   `enum:"auto,point,comma" default:"auto" group:"Spelling" help:"The decimal mark: point or comma. With auto the files' other numbers must show how 1,234 is read."`
}

func (f spellingFlags) options() (table sheet.Options, spelling sheet.Spelling, err error) {
	table = sheet.Options{Encoding: f.Encoding, Header: f.Header, Sheet: f.Sheet}
	spelling = sheet.Spelling{
		Dates:   map[string]sheet.DateOrder{"day-first": sheet.DayFirst, "month-first": sheet.MonthFirst}[f.Dates],
		Decimal: map[string]sheet.DecimalMark{"point": sheet.Point, "comma": sheet.Comma}[f.Decimal],
	}
	if _, err := sheet.Encoding(f.Encoding); err != nil {
		return table, spelling, usageError("--encoding: %w", err)
	}
	if delimiter := strings.NewReplacer("tab", "\t", `\t`, "\t").Replace(f.Delimiter); delimiter != "" {
		if utf8.RuneCountInString(delimiter) != 1 || strings.ContainsAny(delimiter, "\"\r\n\uFFFD") {
			return table, spelling, usageError("--delimiter must be one character, or tab")
		}
		table.Delimiter, _ = utf8.DecodeRuneInString(delimiter)
	}
	return table, spelling, nil
}

func (f fileFlags) request(kind importer.Kind) (q importer.Request, err error) {
	q = importer.Request{Kind: kind, Files: f.Files}
	if q.Table, q.Spelling, err = f.options(); err != nil {
		return q, err
	}
	if kind == importer.Products && len(f.Segment) > 1 {
		return q, usageError("a catalog is for a segment of one name: give --segment once")
	}
	if q.Mapping, err = f.mapping(kind); err != nil {
		return q, usageError("%w", err)
	}
	return q, nil
}

func (f fileFlags) mapping(kind importer.Kind) (m *mapping.Mapping, err error) {
	switch {
	case f.Mapping != "":
		m, err = mapping.Load(f.Mapping)
	case f.Preset != "" && kind == importer.Products:
		m, err = mapping.CatalogPreset(f.Preset)
	case f.Preset != "":
		m, err = mapping.Preset(f.Preset)
	}
	if err != nil {
		return nil, err
	}
	if f.Type != "" && (len(f.TypeValue) > 0 || f.Column["eventType"] != "") {
		return nil, errors.New("--type types every row, so it cannot go with --type-value or --column eventType")
	}
	return m.With(mapping.Shorthand{Columns: f.Column, Type: f.Type, TypeValues: f.TypeValue, CategorySeparator: f.CategorySeparator, Segment: f.Segment})
}

// cutTime reads --from or --until. The empty text is no cut.
func cutTime(flag, text string, calendar ranking.Calendar) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	at, err := (&sheet.Values{Calendar: calendar}).Time(text)
	if err != nil || at.Year() < 2000 {
		return at, usageError("%s must be a date or a time from 2000 on, as 2026-04-15 or 2026-04-15T10:00:00+02:00, not %q", flag, text)
	}
	return at, nil
}

// orderPrefixes returns each file's prefix. FILE is a name or a pattern, with or without its folder.
func orderPrefixes(flags, files []string) (map[string]string, error) {
	prefixes := map[string]string{}
	for _, flag := range flags {
		pattern, prefix := "*", flag
		if at := strings.LastIndex(flag, "="); at >= 0 {
			pattern, prefix = filepath.Clean(flag[:at]), flag[at+1:]
		}
		if err := event.CheckID(event.OrderID, prefix); err != nil {
			return nil, usageError("--order-prefix %s cannot start an order id: %w", flag, err)
		}
		matches := func(name string) bool {
			matched, _ := filepath.Match(pattern, name) // a faulty pattern may still be a name
			return matched || name == pattern
		}
		found := false
		for _, file := range files {
			if !matches(filepath.Clean(file)) && !matches(filepath.Base(file)) {
				continue
			}
			if other, given := prefixes[file]; given && other != prefix {
				return nil, usageError("--order-prefix gives %s both %q and %q: write FILE=PREFIX for each store", file, other, prefix)
			}
			prefixes[file], found = prefix, true
		}
		if !found {
			return nil, usageError("--order-prefix %s matches none of the files", flag)
		}
	}
	return prefixes, nil
}
