package sheet_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

var utc = ranking.Calendar{Zone: time.UTC}

func TestNumbers(t *testing.T) {
	const ambiguous = "?"
	for text, want := range map[string]string{
		"12": "12", "0.001": "0.001", "0,001": "0.001", "1234,567": "1234.567", "1,234,567": "1234567", "1.234.567": "1234567",
		"12,34,567.5": "1234567.5", "1,2E+3": "1.2E+3", "(1.50)": "-1.50", "-$3": "-3", "$-3": "-3", "3-": "-3", "−3": "-3", "1e-3": "1e-3",
		"1,234": ambiguous, "-1.234": ambiguous, "1,23,4": "1,23,4", "1 2": "1 2", "about 3": "about 3", "-": "-",
	} {
		got, err := new(sheet.Values).Number(text)
		if errors.Is(err, sheet.ErrAmbiguousNumber) {
			got = ambiguous
		}
		if got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
	if got, err := (&sheet.Values{Known: sheet.Spelling{Decimal: sheet.Comma}}).Number("2.55"); err == nil {
		t.Errorf("a point among decimal commas was read as %s", got)
	}
}

func TestTimes(t *testing.T) {
	for text, want := range map[string]string{
		"20200203": "2020-02-03T00:00", "3-Feb-20": "2020-02-03T00:00", "Feb 3, 2020 12:05 am": "2020-02-03T00:05", "2/2/2020 12:05PM": "2020-02-02T12:05",
		"Mon, 03 Feb 2020 10:00:00 GMT": "2020-02-03T10:00", "2020-02-03 10:00:00 GMT+0100": "2020-02-03T09:00", "03.02.2020": "2020-02-03T00:00",
		"2020-02-03 10:00 EST": "", "31/02/2020": "", "13/13/2020": "", "3 Fob 2020": "", "3/2/2020": "", "2020-02-03 25:00": "", "now": "",
	} {
		at, err := (&sheet.Values{Calendar: utc}).Time(text)
		if got := at.UTC().Format("2006-01-02T15:04"); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q: got %s, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzValues(f *testing.F) {
	for _, seed := range []string{"1.234,5", "(€1 200)", "0.25", "12/13/2010 8:26 PM", "2019-10-01 00:00:04 UTC", "40513.35"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		values := sheet.Values{Calendar: utc, Known: sheet.Spelling{Decimal: sheet.Point}}
		_, _ = values.Time(text)
		// With a decimal point, whatever the rules read by themselves keeps its value.
		if want, _, err := ranking.ParseDecimal(text); err == nil {
			respelled, _ := values.Number(text)
			if got, _, err := ranking.ParseDecimal(respelled); err != nil || got != want {
				t.Errorf("%q became %q", text, respelled)
			}
		}
	})
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{"a,b\n1,\"2\n3\"\n4\"5,6\n", "t\r\ra;b\r1;2;3", "[{},\n{}]", "{}\n{", "\xff\xfea\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		file, err := sheet.Open(bytes.NewReader(text), "f.csv", sheet.Options{}, func(row []string) (int, bool) { return 0, len(row) > 1 })
		for record, last := new(sheet.Record), 1; err == nil; last = record.Line {
			if err = file.Next(record); err == nil && (record.Line < last || len(record.Cells) > len(file.Header)) {
				t.Fatalf("%+v follows line %d, under %q", record, last, file.Header)
			}
		}
	})
}
