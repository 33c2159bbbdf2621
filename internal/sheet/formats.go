package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"unicode"
)

const zipSignature = "PK\x03\x04"

// isParquet also asks for the control byte that follows the signature, since a CSV header may start with PAR1.
func isParquet(start []byte) bool {
	return len(start) > 4 && string(start[:4]) == "PAR1" && start[4] < ' ' && !unicode.IsSpace(rune(start[4]))
}

const (
	adviceSave   = "save it as .xlsx or CSV"
	adviceExport = "export the rows as CSV, JSON Lines or Parquet"
	adviceUnpack = "unpack it first"
)

// otherFormats cannot be read. They are known by the bytes at an offset.
var otherFormats = []struct {
	offset                  int
	signature, name, advice string
}{
	{0, "\xd0\xcf\x11\xe0", "an Excel 97-2003 workbook (.xls), or an Office file with a password", adviceSave + ", without a password"},
	{0, "%PDF-", "a PDF document", adviceExport},
	{0, "SQLite format 3\x00", "an SQLite database", adviceExport},
	{0, "PGDMP\x01", "a PostgreSQL dump", adviceExport},
	{8, "DUCK\x40", "a DuckDB database", adviceExport},
	{0, "Obj\x01", "an Avro file", adviceExport},
	{0, "ORC\n", "an ORC file", adviceExport},
	{0, "ARROW1\x00", "an Arrow or Feather file", adviceExport},
	{0, "PARE\x15", "an encrypted Parquet file", "export it without encryption"},
	{0, "\x89PNG", "a PNG image", adviceExport},
	{0, "\xff\xd8\xff", "a JPEG image", adviceExport},
	{0, "\x28\xb5\x2f\xfd", "compressed with Zstandard", adviceUnpack},
	{0, "\xfd7zXZ", "compressed with xz", adviceUnpack},
	{0, "\x04\x22\x4d\x18", "compressed with LZ4", adviceUnpack},
	{4, "1AY&SY", "compressed with bzip2", adviceUnpack},
	{0, "\x1f\x8b", "gzipped twice", adviceUnpack},
	{0, "7z\xbc\xaf", "a 7-Zip archive", adviceUnpack},
	{0, "Rar!\x1a", "a RAR archive", adviceUnpack},
	{257, "ustar\x00", "a tar archive", adviceUnpack},
	{257, "ustar  \x00", "a tar archive", adviceUnpack},
}

// signatureBytes is how much of a file's start says what it is.
const signatureBytes = 1024

func refuseOtherFormats(start []byte) error {
	for _, format := range otherFormats {
		if bytes.HasPrefix(start[min(format.offset, len(start)):], []byte(format.signature)) {
			return fmt.Errorf("it is %s: %s", format.name, format.advice)
		}
	}
	return nil
}

// markup is also what many shops' systems save under the name .xls.
var markup = regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table|meta|rss|feed)\b`)

// refuseNonText looks at the start of a file once it is decoded.
func refuseNonText(head []byte) error {
	head = head[:min(len(head), signatureBytes)]
	controls := 0
	for _, b := range head {
		if b < '\t' || b > '\r' && b < '\x1a' {
			controls++
		}
	}
	switch {
	case markup.Match(head):
		return errors.New("it is XML or HTML: open it in a spreadsheet and " + adviceSave)
	case controls > 2 && controls > len(head)/32:
		return errors.New("it is a binary file of an unknown format: " + adviceExport + "; for UTF-16 without a byte-order mark, pass --encoding utf-16le")
	}
	return nil
}
