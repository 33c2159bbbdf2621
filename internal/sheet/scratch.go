package sheet

import (
	"fmt"
	"io"
	"os"
)

// ScratchFile returns a temporary file that has no name, so it vanishes however the process ends.
func ScratchFile() (*os.File, error) {
	file, err := os.CreateTemp("", "shelfrank-import-")
	if err != nil {
		return nil, fmt.Errorf("an import needs a temporary file (set TMPDIR): %w", err)
	}
	return file, os.Remove(file.Name())
}

// copyToScratch is for workbooks and Parquet files, which are read from their end, and may come gzipped or through a pipe.
func (f *File) copyToScratch(r io.Reader) (*io.SectionReader, error) {
	file, err := ScratchFile()
	if err != nil {
		return nil, err
	}
	f.closers = append(f.closers, file)
	size, err := io.Copy(file, r)
	return io.NewSectionReader(file, 0, size), err
}
