package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

// A block ends at either size. An interrupted import goes on from the end of a block,
// so it must be finished, or undone, before these change.
const (
	blockRecords = 1024
	blockBytes   = 1 << 20
)

// file is one file of an import.
type file struct {
	name string
	copy *os.File // of a pipe, which could not be read twice
	size int64

	orderPrefix string
	spelling    sheet.Spelling
	delimiter   rune
	columns     *mapping.Table // nil for JSON
	digest      []byte
	chunks      []chunk
	findings
	assumedPoint bool  // nothing but its delimiter says that 1.234 is a decimal
	unclear      error // why it cannot be booked without a flag

	// What the review has found.
	unitless      idSet
	pricedApart   idSet // the sales whose units and price stand in different rows, under --skip-free
	disagreeing   int   // orders
	disagreements []disagreement
}

// block is a run of records on its way to a checker.
type block struct {
	records []sheet.Record
	firsts  [][]string // of each row's group
	cells   []string
	through int64
}

var blocks = sync.Pool{New: func() any { return new(block) }}

func (f *file) prepare() error {
	source := os.Stdin
	if f.name != "-" {
		opened, err := os.Open(f.name)
		if err != nil {
			return err
		}
		defer func() { _ = opened.Close() }()
		source = opened
	}
	info, err := source.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder: name the files in it", f.name)
	case info.Mode().IsRegular() && f.name != "-":
		f.size = info.Size()
		return nil
	}
	if f.copy, err = sheet.ScratchFile(); err == nil {
		f.size, err = io.Copy(f.copy, source)
	}
	return err
}

func (f *file) open() (io.ReadCloser, error) {
	if f.copy != nil {
		return io.NopCloser(io.NewSectionReader(f.copy, 0, f.size)), nil
	}
	return os.Open(f.name)
}

// readAll reads files side by side, and reports the fault of the first that has one.
func (r *reading) readAll(ctx context.Context, stage string, files []*file) error {
	var total int64
	for _, f := range files {
		total += f.size
	}
	advance := r.progress(stage, total)
	faults := make([]error, len(files))
	var group errgroup.Group
	group.SetLimit(2)
	for i, f := range files {
		group.Go(func() error {
			if err := r.read(ctx, f, advance); err != nil {
				faults[i] = fmt.Errorf("%s: %w", f.name, err)
			}
			return nil
		})
	}
	_ = group.Wait()
	if first := slices.IndexFunc(faults, func(err error) bool { return err != nil }); first >= 0 {
		return faults[first]
	}
	return nil
}

type progressWriter func(int64)

func (w progressWriter) Write(p []byte) (int, error) {
	w(int64(len(p)))
	return len(p), nil
}

// read puts one file in the spool, in place of any earlier reading of it.
func (r *reading) read(ctx context.Context, f *file, advance func(int64)) error {
	raw, err := f.open()
	if err != nil {
		return err
	}
	defer func() { _ = raw.Close() }()
	source, err := sheet.Open(io.TeeReader(raw, progressWriter(advance)), f.name, r.Table, r.scoreHeader)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	learning := source.Header != nil && f.columns == nil && r.Mapping.HasLookups()
	if source.Header != nil && f.columns == nil {
		if f.columns, err = r.bind(source.Header); err != nil {
			return err
		}
	}
	if f.columns != nil {
		source.SetColumnUse(f.columns.Unused(func(event.Field) bool { return false }), f.columns.Column(event.Categories))
	}
	f.delimiter, f.chunks, f.findings = source.Delimiter, nil, findings{}

	group, running := errgroup.WithContext(ctx)
	work := make(chan *block, 4)
	var merging sync.Mutex
	for range min(runtime.GOMAXPROCS(0), 8) {
		group.Go(func() error { return r.checkBlocks(f, work, &merging) })
	}
	group.Go(func() error {
		defer close(work)
		return f.cut(running, source, learning, work)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if learning {
		return r.read(ctx, f, func(int64) {})
	}
	slices.SortFunc(f.chunks, func(a, b chunk) int { return int(a.through - b.through) })
	f.digest = source.Digest()
	return nil
}

// cut hands the file's records out in blocks. While learning, it only shows them to the mapping.
func (f *file) cut(ctx context.Context, source *sheet.File, learning bool, work chan<- *block) error {
	var through int64
	for ended := false; !ended; {
		b := blocks.Get().(*block)
		b.records, b.firsts, b.cells = b.records[:0], b.firsts[:0], b.cells[:0]
		for size := 0; len(b.records) < blockRecords && size < blockBytes; {
			b.records = append(b.records, sheet.Record{})
			record := &b.records[len(b.records)-1]
			if err := source.Next(record); errors.Is(err, io.EOF) {
				b.records, ended = b.records[:len(b.records)-1], true
				break
			} else if err != nil {
				return err
			}
			if size += len(record.JSON); f.columns != nil {
				size += f.keepRow(b, record, learning)
			}
		}
		through += int64(len(b.records))
		if b.through = through; learning || len(b.records) == 0 {
			continue
		}
		select {
		case work <- b:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return ctx.Err()
}

// keepRow moves a row's cells into the block, and returns their size.
func (f *file) keepRow(b *block, record *sheet.Record, learning bool) (size int) {
	if width := f.columns.Width(); record.Fault == "" && len(record.Cells) < width {
		record.Fault = fmt.Sprintf("the row has %d cells, but column %d is needed", len(record.Cells), width)
	}
	if record.Fault != "" {
		b.firsts, record.Cells = append(b.firsts, nil), nil
		return 0
	}
	start := len(b.cells)
	b.cells = append(b.cells, record.Cells...)
	record.Cells = b.cells[start:]
	b.firsts = append(b.firsts, f.columns.First(record.Cells))
	if learning {
		f.columns.Learn(record.Cells)
	}
	for _, cell := range record.Cells {
		size += len(cell) + 16
	}
	return size
}

func (r *reading) checkBlocks(f *file, work <-chan *block, merging *sync.Mutex) error {
	c := checker{reading: r, rules: r.rules, file: f, json: r.Mapping.NewReader(), values: sheet.Values{Calendar: r.rules.Calendar, Known: f.spelling}}
	var written []chunk
	for b := range work {
		c.out.Writer = c.out.Writer[:0]
		c.check(b)
		done, err := r.spool.write(c.out.Writer, b.through)
		if err != nil {
			return err
		}
		written = append(written, done)
		blocks.Put(b)
	}
	merging.Lock()
	defer merging.Unlock()
	f.chunks = append(f.chunks, written...)
	f.add(c.finish())
	return nil
}

func (r *reading) scoreHeader(row []string) (int, bool) {
	recognised := r.Mapping.Recognises(row)
	if recognised == 0 {
		return 0, false
	}
	_, err := r.bind(row)
	return recognised, err == nil
}

// bind refuses a table of which every row would be rejected for want of a column.
func (r *reading) bind(header []string) (*mapping.Table, error) {
	columns, err := r.Mapping.Bind(header)
	if err != nil {
		return nil, err
	}
	var missing event.Field
	switch {
	case !columns.Has(event.ProductID) && (r.Kind == Products || !columns.Has(event.OrderID)):
		missing = event.ProductID
	case r.Kind == Events && !columns.Has(event.OccurredAt):
		missing = event.OccurredAt
	case r.Kind == Events && !columns.Has(event.EventType):
		return nil, errors.New("no column gives eventType: type every row with --type, or name the column with --column eventType=HEADER")
	default:
		return columns, nil
	}
	return nil, fmt.Errorf("no column gives %s: name one with --column %[1]s=HEADER, or use --preset or --header; its columns are %.60q",
		missing, header[:min(len(header), 100)])
}
