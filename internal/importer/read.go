package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/sheet"
	"github.com/shelfrank/shelfrank/internal/varint"
)

// A block ends at either size. An interrupted import goes on from the end of a block,
// so it must be finished, or undone, before these change.
const (
	blockRecords = 1024
	blockBytes   = 1 << 20
)

// block is a run of records on its way to a checker.
type block struct {
	records []sheet.Record
	firsts  [][]string // for each row, the first row of its group
	cells   []string   // of all rows
	through int64      // as in chunk

	rows, names varint.Writer // what the checker makes of the records
}

var blocks = sync.Pool{New: func() any { return new(block) }}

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
	// If rows can refer to other rows, the mapping must learn them all in a pass of its own.
	learning := source.Header != nil && f.columns == nil && r.Mapping.HasLookups()
	if source.Header != nil && f.columns == nil {
		if f.columns, err = r.bind(source.Header); err != nil {
			return err
		}
	}
	if f.columns != nil {
		source.SetColumnUse(f.columns.Unused(func(event.Field) bool { return false }), f.columns.Column(event.Categories))
	}
	f.delimiter, f.chunks, f.nameChunks, f.findings = source.Delimiter, nil, nil, findings{}

	group, running := errgroup.WithContext(ctx)
	work := make(chan *block, 4)
	var merging sync.Mutex
	for range min(runtime.GOMAXPROCS(0), 8) {
		group.Go(func() error { return r.checkBlocks(f, work, &merging) })
	}
	group.Go(func() error {
		defer close(work)
		return f.sendBlocks(running, source, learning, work)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if learning {
		return r.read(ctx, f, func(int64) {})
	}
	inFileOrder := func(a, b chunk) int { return cmp.Compare(a.through, b.through) }
	slices.SortFunc(f.chunks, inFileOrder)
	slices.SortFunc(f.nameChunks, inFileOrder)
	f.digest = source.Digest()
	return nil
}

// sendBlocks sends the file's records to the checkers. While learning, it only shows them to the mapping.
func (f *file) sendBlocks(ctx context.Context, source *sheet.File, learning bool, work chan<- *block) error {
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

// checkBlocks checks blocks and spools the results, and at the end adds what it found to f.
func (r *reading) checkBlocks(f *file, work <-chan *block, merging *sync.Mutex) error {
	c := r.newChecker(f)
	var chunks, nameChunks []chunk
	for b := range work {
		c.check(b)
		rows, rowsErr := r.spool.write(b.rows, b.through)
		names, namesErr := r.spool.write(b.names, b.through)
		if err := cmp.Or(rowsErr, namesErr); err != nil {
			return err
		}
		if chunks = append(chunks, rows); names.size > 0 {
			nameChunks = append(nameChunks, names)
		}
		blocks.Put(b)
	}
	merging.Lock()
	defer merging.Unlock()
	f.chunks, f.nameChunks = append(f.chunks, chunks...), append(f.nameChunks, nameChunks...)
	f.add(c.finish())
	return nil
}
