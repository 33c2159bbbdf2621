package sheet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// parquetTable turns the rows of a Parquet file into records.
type parquetTable struct {
	file    *File
	source  *parquet.File
	columns []*parquetColumn // by their place in the header
	read    []*parquetColumn // those that are open in the current row group
	cells   []string

	groups int   // how many row groups were started
	left   int64 // rows of the current one
	row    int
}

func (f *File) openParquet(content *io.SectionReader, options Options) (err error) {
	defer recoverDamage(&err)
	source, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("it is a Parquet file that is damaged or cut short: %w", err)
	}
	if options.Header != nil {
		return errors.New("a Parquet file names its own columns: leave out --header, and use --column")
	}
	table := &parquetTable{file: f, source: source}
	table.addColumns(source.Root())
	if table.columns == nil {
		return errors.New("it has no columns")
	}
	table.cells, f.next = make([]string, len(table.columns)), table.next
	f.closers = append(f.closers, table)
	return nil
}

// recoverDamage is there because the library trusts what a file says of its sizes and types.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

// addColumns makes a column of each field of a struct, named like address.country.
func (t *parquetTable) addColumns(group *parquet.Column) {
	for _, field := range group.Columns() {
		if !field.Leaf() && !field.Repeated() && annotationOf(field) == nil {
			t.addColumns(field)
			continue
		}
		t.columns = append(t.columns, newParquetColumn(field, len(t.columns)))
		t.file.Header = append(t.file.Header, strings.TrimSpace(strings.Join(field.Path(), ".")))
	}
}

func (t *parquetTable) next(record *Record) (err error) {
	defer recoverDamage(&err)
	for t.left <= 0 {
		if err := t.startGroup(); err != nil {
			return err
		}
	}
	t.left, t.row = t.left-1, t.row+1
	*record = Record{Line: t.row, Cells: t.cells}
	size := 0
	for _, column := range t.read {
		cell, err := column.cell(t.file.limits.row)
		if size += len(cell); size > t.file.limits.row || errors.Is(err, errRowTooLong) {
			return fmt.Errorf("row %d is longer than %s", t.row, limitOf(t.file.limits.row))
		} else if err != nil {
			return fmt.Errorf("column %q is damaged at row %d: %w", t.file.Header[column.place], t.row, err)
		}
		if t.cells[column.place] = cell; column.numeric {
			record.Stored.noteNumber(cell)
		}
	}
	return nil
}

func (t *parquetTable) startGroup() error {
	if err := t.Close(); err != nil {
		return err
	}
	if t.groups == len(t.source.RowGroups()) {
		return io.EOF
	}
	group, chunks := t.source.RowGroups()[t.groups], t.source.Metadata().RowGroups[t.groups].Columns
	t.groups, t.left = t.groups+1, group.NumRows()
	for place, column := range t.columns {
		name := t.file.Header[place]
		switch {
		case !t.file.reads(place) || t.left == 0:
			continue
		case column.spell == nil:
			return fmt.Errorf("column %q is of the type %s, which is not read: export it as text, or with one row for each element", name, column.typeName)
		case column.list && !slices.Contains(t.file.lists, name):
			return fmt.Errorf("column %q is a list, which only categories can be: export one row for each element", name)
		}
		if err := t.checkPages(&chunks[column.leaf.Index()].MetaData); err != nil {
			return fmt.Errorf("column %q: %w", name, err)
		}
		column.pages = group.ColumnChunks()[column.leaf.Index()].Pages()
		t.read = append(t.read, column)
	}
	return nil
}

// checkPages reads the headers of a chunk's pages, since the library allocates whatever they ask for.
func (t *parquetTable) checkPages(chunk *format.ColumnMetaData) error {
	const bytesPerValue = 8 // once it is decoded, however well it was packed
	start, limit := chunk.DataPageOffset, t.file.limits.parquetPage
	if chunk.DictionaryPageOffset > 0 && (start == 0 || chunk.DictionaryPageOffset < start) {
		start = chunk.DictionaryPageOffset
	}
	pages := io.NewSectionReader(t.source, start, chunk.TotalCompressedSize)
	for at := int64(0); at < pages.Size(); {
		var header format.PageHeader
		err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(pages)).Decode(&header)
		values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
		switch {
		case err != nil || header.CompressedPageSize < 0:
			return errors.New("the header of a page is damaged")
		case int(max(header.UncompressedPageSize, header.CompressedPageSize)) > limit || int(values) > limit/bytesPerValue:
			return fmt.Errorf("a page is larger than %s: export smaller pages or row groups", limitOf(limit))
		}
		if at, err = pages.Seek(int64(header.CompressedPageSize), io.SeekCurrent); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the current row group.
func (t *parquetTable) Close() (err error) {
	for _, column := range t.read {
		err = errors.Join(err, column.close())
	}
	t.read = t.read[:0]
	return err
}
