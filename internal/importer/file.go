package importer

import (
	"fmt"
	"io"
	"os"

	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/sheet"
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
	chunks      []chunk // of its rows, in their order
	nameChunks  []chunk // of the product names in its events, likewise
	findings
	assumedPoint bool  // 1.234 was read as a decimal, though no other number showed it
	ambiguity    error // why it cannot be booked without a flag

	// What the review has found.
	withoutUnits    idSet // the sales whose rows all have an empty quantity
	pricedElsewhere idSet // the sales whose units and price stand in different rows, under --skip-free
	compared        bool  // another file, of this import or an earlier one, may have some of its orders
	disagreeing     int   // orders
	disagreements   []disagreement
}

// prepare finds the size of the file, and copies it if it is a pipe.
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
