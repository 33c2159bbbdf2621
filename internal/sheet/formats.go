package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"unicode"
)

const zipSignature = "PK\x03\x04"

// isParquet also asks for the control byte that follows the signature, since a CSV header may start with PAR1.
func isParquet(start []byte) bool {
	return len(start) > 4 && string(start[:4]) == "PAR1" && start[4] < ' ' && !unicode.IsSpace(rune(start[4]))
}

const (
	saveAgain = "save it as .xlsx or CSV"
	export    = "export the rows as CSV, JSON Lines or Parquet"
	unpack    = "unpack it first"
)

// foreignFormats are known by the bytes at an offset.
var foreignFormats = []struct {
	offset                  int
	signature, name, advice string
}{
	{0, "\xd0\xcf\x11\xe0", "an Excel 97-2003 workbook (.xls), or an Office file with a password", saveAgain + ", without a password"},
	{0, "%PDF-", "a PDF document", export},
	{0, "SQLite format 3\x00", "an SQLite database", export},
	{0, "PGDMP\x01", "a PostgreSQL dump", export},
	{8, "DUCK\x40", "a DuckDB database", export},
	{0, "Obj\x01", "an Avro file", export},
	{0, "ORC\n", "an ORC file", export},
	{0, "ARROW1\x00", "an Arrow or Feather file", export},
	{0, "PARE\x15", "an encrypted Parquet file", "export it without encryption"},
	{0, "\x89PNG", "a PNG image", export},
	{0, "\xff\xd8\xff", "a JPEG image", export},
	{0, "\x28\xb5\x2f\xfd", "compressed with Zstandard", unpack},
	{0, "\xfd7zXZ", "compressed with xz", unpack},
	{0, "\x04\x22\x4d\x18", "compressed with LZ4", unpack},
	{4, "1AY&SY", "compressed with bzip2", unpack},
	{0, "\x1f\x8b", "gzipped twice", unpack},
	{0, "7z\xbc\xaf", "a 7-Zip archive", unpack},
	{0, "Rar!\x1a", "a RAR archive", unpack},
	{257, "ustar\x00", "a tar archive", unpack},
	{257, "ustar  \x00", "a tar archive", unpack},
}

// signatureBytes is how much of a file's start says what it is.
const signatureBytes = 1024

func refuseForeign(start []byte) error {
	for _, format := range foreignFormats {
		if bytes.HasPrefix(start[min(format.offset, len(start)):], []byte(format.signature)) {
			return fmt.Errorf("it is %s: %s", format.name, format.advice)
		}
	}
	return nil
}

// markup is also what many shops' systems save under the name .xls.
var markup = regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table|meta|rss|feed)\b`)

// refuseUnlikeText looks at the start of a file once it is decoded.
func refuseUnlikeText(head []byte) error {
	head = head[:min(len(head), signatureBytes)]
	controls := 0
	for _, b := range head {
		if b < '\t' || b > '\r' && b < '\x1a' {
			controls++
		}
	}
	switch {
	case markup.Match(head):
		return errors.New("it is XML or HTML: open it in a spreadsheet and " + saveAgain)
	case controls > 2 && controls > len(head)/32:
		return errors.New("it is a binary file of an unknown format: " + export + "; for UTF-16 without a byte-order mark, pass --encoding utf-16le")
	}
	return nil
}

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
