package sheet_test

import (
	"bytes"
	"errors"
	"strings"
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
	var values sheet.Values
	if got := must(values.Number("2.55")); got != "2.55" || values.Clues.Decimal != sheet.Point {
		t.Errorf("2.55 was read as %s, and left the clues %+v", got, values.Clues)
	}
}

func TestTimes(t *testing.T) {
	for text, want := range map[string]string{
		"20200203": "2020-02-03T00:00", "3-Feb-20": "2020-02-03T00:00", "Feb 3, 2020 12:05 am": "2020-02-03T00:05", "2/2/2020 12:05PM": "2020-02-02T12:05",
		"Mon, 03 Feb 2020 10:00:00 GMT": "2020-02-03T10:00", "2020-02-03 10:00:00 GMT+0100": "2020-02-03T09:00", "03.02.2020": "2020-02-03T00:00",
		"2020-02-03 10:00 CST": "", "31/02/2020": "", "13/13/2020": "", "3 Fob 2020": "", "3/2/2020": "", "2020-02-03 25:00": "", "now": "", "": "",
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
		if err == nil {
			defer func() { _ = file.Close() }()
		}
		for record, last := new(sheet.Record), 1; err == nil; last = record.Line {
			if err = file.Next(record); err == nil && (record.Line < last || len(record.Cells) > len(file.Header)) {
				t.Fatalf("%+v follows line %d, under %q", record, last, file.Header)
			}
		}
	})
}

func TestAmountsWithTheirCurrency(t *testing.T) {
	for text, want := range map[string]string{
		"12.50 USD": "12.50 USD", "EUR12,50": "12.50 EUR", "R$ 25": "25 BRL", "25 kr": "25 ", "kr. 25": "25 ", "25,50 kr.": "25.50 ", "4500円": "4500 JPY",
		"US $7.25": "7.25 USD", "-US$7.25": "-7.25 USD", "(7.25 GBP)": "-7.25 GBP", "CHF -3": "-3 CHF", "1 200,50 zł": "1200.50 PLN", "€12": "12 ", "$.50": ".50 ",
		"Rs.10": "10 ", "kr 99,-": "99 ", "99,- €": "99 ", "99:-": "99 ", "$5 CAD": "5 CAD",
		"5 pcs": "5 pcs ", "5k": "5k ", "USD": "USD USD", "USD 5 EUR": "USD 5 EUR ",
	} {
		number, err := new(sheet.Values).Number(text)
		if got := number + " " + sheet.Currency(text); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestTimesWithZonesAndInOtherScripts(t *testing.T) {
	for _, c := range []struct{ shop, text, want string }{
		{"UTC", "Feb 7, 2025 3:15:00 AM PST", "2025-02-07 11:15:00"},
		{"UTC", "Jun 7, 2025 3:15:00 PM PDT", "2025-06-07 22:15:00"},
		{"UTC", "Feb 7, 2025 12:15:00 a.m. PST", "2025-02-07 08:15:00"},
		{"UTC", "February 7, 2025 at 3:15\u202fp.m.", "2025-02-07 15:15:00"},
		{"UTC", "Feb 7, 2025 3:15:00 PM GMT-8", "2025-02-07 23:15:00"},
		{"UTC", "7 Feb 2025 15:15 UTC+5:30", "2025-02-07 09:45:00"},
		{"UTC", "2025/02/07 15:15:00 JST", "2025-02-07 06:15:00"},
		{"UTC", "2025-02-07 15:15 AEDT", "2025-02-07 04:15:00"},
		{"Asia/Tokyo", "2025年2月7日", "2025-02-06 15:00:00"},
		{"Asia/Tokyo", "2025年2月7日(金) 15時5分", "2025-02-07 06:05:00"},
		{"Asia/Tokyo", "2025/02/07 午後0:15", "2025-02-07 03:15:00"},
		{"Asia/Seoul", "2025. 2. 7. 오후 3:15:00", "2025-02-07 06:15:00"},
		{"Asia/Seoul", "2025년 2월 7일 오전 12:15:00", "2025-02-06 15:15:00"},
		{"Asia/Seoul", "20250207151500", "2025-02-07 06:15:00"},
		{"America/Chicago", "2025-02-07 15:15 CST", "2025-02-07 21:15:00"},
		{"Asia/Shanghai", "2025-02-07 15:15 CST", "2025-02-07 07:15:00"},
		{"Europe/London", "2025-06-07 15:15 BST", "2025-06-07 14:15:00"},
		// The hour that comes twice.
		{"America/Chicago", "2025-11-02 01:30 CDT", "2025-11-02 06:30:00"},
		{"America/Chicago", "2025-11-02 01:30 CST", "2025-11-02 07:30:00"},
		{"UTC", "2025-02-07 15:15 CST", "the time zone CST"},
		{"Europe/London", "2025-02-07 15:15 IST", "the time zone IST"},
		{"UTC", "2025-02-07 15:15 PST+1", "is not a time"},
	} {
		at, err := (&sheet.Values{Calendar: must(ranking.NewCalendar(c.shop))}).Time(c.text)
		got := at.UTC().Format(time.DateTime)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q in %s: got %s, want %s", c.text, c.shop, got, c.want)
		}
	}
}
