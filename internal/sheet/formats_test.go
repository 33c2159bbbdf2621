package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/sheet"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// read returns the header, and a line for each record. The header is the first row that starts with id.
// A column called note is unused, and tags may be a list.
func read(content []byte, options sheet.Options) (lines []string, err error) {
	file, err := sheet.Open(bytes.NewReader(content), "file", options, func(row []string) (int, bool) { return 0, row[0] == "id" })
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	file.SetColumnUse([]string{"note"}, "tags")
	lines = []string{strings.Join(file.Header, "|")}
	for {
		var record sheet.Record
		switch err := file.Next(&record); {
		case errors.Is(err, io.EOF):
			return lines, nil
		case err != nil:
			return lines, err
		case record.Fault != "":
			record.Cells = []string{record.Fault}
		}
		lines = append(lines, fmt.Sprint(record.Line, " ", strings.Join(record.Cells, "|")))
	}
}

// smallLimits are in KiB where the documented ones are in MiB.
var smallLimits = sheet.Options{}.WithSmallLimits()

func expectRows(t *testing.T, content []byte, want ...string) {
	t.Helper()
	got, err := read(content, smallLimits)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, difference (-want +got):\n%s", err, diff)
	}
}

func expectRefusal(t *testing.T, content []byte, want string) {
	t.Helper()
	if lines, err := read(content, smallLimits); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %.80q and the error %v, want one with %q", lines, err, want)
	}
}

func zipped(parts map[string]string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range parts {
		must(io.WriteString(must(archive.Create(name)), text))
	}
	must(0, archive.Close())
	return packed.Bytes()
}

func TestOtherFormatsAreRefusedByName(t *testing.T) {
	noise := make([]byte, 2000)
	must(rand.NewChaCha8([32]byte{}).Read(noise))
	for want, content := range map[string][]byte{
		"(.xls)":            append([]byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"), make([]byte, 600)...),
		"(.xlsb)":           zipped(map[string]string{"xl/workbook.bin": ""}),
		"(.ods)":            zipped(map[string]string{"content.xml": ""}),
		"zip archive":       zipped(map[string]string{"orders.csv": "id\n1\n"}),
		"PDF":               []byte("%PDF-1.7\n"),
		"SQLite":            []byte("SQLite format 3\x00\x10\x00"),
		"Avro":              []byte("Obj\x01\x04\x16avro.schema"),
		"Zstandard":         []byte("\x28\xb5\x2f\xfd\x04\x58"),
		"XML or HTML":       []byte("\xef\xbb\xbf<html><table><tr><td>id"),
		"binary file":       noise,
		"--encoding utf-16": []byte("i\x00d\x00,\x00a\x00\n\x00"),
	} {
		expectRefusal(t, content, want)
	}
	expectRows(t, []byte("PAR1,b\n1,2\n"), "PAR1|b", "2 1|2")
}
