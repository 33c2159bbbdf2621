package importer_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
	"github.com/shelfrank/shelfrank/internal/sheet"
)

const zone = "Europe/Berlin"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// request writes each text to a file of its own, named 0.csv, 1.csv and so on.
func request(t testing.TB, kind importer.Kind, texts ...string) importer.Request {
	t.Helper()
	q, dir := importer.Request{Kind: kind}, t.TempDir()
	for i, text := range texts {
		q.Files = append(q.Files, filepath.Join(dir, fmt.Sprint(i, ".csv")))
		if err := os.WriteFile(q.Files[i], []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return q
}

// try returns a line for each event and rejection.
func try(t *testing.T, q importer.Request) (lines []string, err error) {
	t.Helper()
	calendar := must(ranking.NewCalendar(zone))
	_, err = importer.Try(t.Context(), q, importer.Trial{
		Calendar: calendar,
		Event: func(e *event.Event) {
			lines = append(lines, strings.ReplaceAll(string(e.Draft(calendar.Zone).JSON()), `"`, ""))
		},
		Rejection: func(r importer.Rejection) { r.File = filepath.Base(r.File); lines = append(lines, r.String()) },
	})
	return lines, err
}

func expect(t *testing.T, q importer.Request, want ...string) {
	t.Helper()
	got, err := try(t, q)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v, difference (-want +got):\n%s", err, diff)
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return packed.String()
}

func TestEachWayOfSavingReadsLikeTheCleanFile(t *testing.T) {
	clean := map[importer.Kind]string{
		importer.Events: "eventType,orderId,productId,quantity,unitPrice,occurredAt\n" +
			"ORDER_CREATED,1,café,2,1234.5,2010-12-01 08:26:00\nORDER_CREATED,2,mug,1200,0.25,2010-12-13 20:26:00\n",
		importer.Products: "productId,productName,price,inStock\n1,café,1234.5,true\n2,mug,0.25,false\n",
	}
	want := map[importer.Kind][]string{
		importer.Events: {
			"{eventType:ORDER_CREATED,items:[{finalAmount:2469,productId:café,quantity:2}],occurredAt:2010-12-01T08:26:00+01:00,orderId:1}",
			"{eventType:ORDER_CREATED,items:[{finalAmount:300,productId:mug,quantity:1200}],occurredAt:2010-12-13T20:26:00+01:00,orderId:2}",
		},
		importer.Products: {
			"{eventType:PRODUCT_UPDATED,inStock:true,price:1234.5,productId:1,productName:café}",
			"{eventType:PRODUCT_UPDATED,inStock:false,price:0.25,productId:2,productName:mug}",
		},
	}
	swap := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	dates := func(first, second string) func(string) string {
		return swap("2010-12-01 08:26:00", first, "2010-12-13 20:26:00", second)
	}
	encoded := func(e encoding.Encoding) func(string) string {
		return func(text string) string { return must(e.NewEncoder().String(text)) }
	}
	above := func(lines string) func(string) string { return func(text string) string { return lines + text } }
	header := func(change func(string) string) func(string) string {
		return func(text string) string {
			first, rest, _ := strings.Cut(text, "\n")
			return change(first) + "\n" + rest
		}
	}
	for name, save := range map[string]func(string) string{
		"clean":                   swap(),
		"gzip":                    gzipped,
		"byte-order mark":         above("\uFEFF"),
		"UTF-16LE":                encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":                encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"windows-1252":            encoded(charmap.Windows1252),
		"CRLF":                    swap("\n", "\r\n"),
		"CR":                      swap("\n", "\r"),
		"no last line end":        strings.TrimSpace,
		"semicolons":              swap(",", ";"),
		"tabs":                    swap(",", "\t"),
		"spaces and quotes":       swap(",mug,", `, "mug", `, ",café", ", café "),
		"upper-case header":       header(strings.ToUpper),
		"header in words":         header(swap("Id", " ID", "At", "_at")),
		"title":                   above("Sales, \"final\" (2010);\n\nproductId list,,\n"),
		"sep line":                above("sep=,\n"),
		"empty rows":              swap("\n", "\n\n,,,\n  \n"),
		"trailing separators":     swap("\n", ",\n"),
		"header again":            func(text string) string { return text + strings.SplitAfter(text, "\n")[0] },
		"decimal commas":          swap(",", ";", ".", ","),
		"quoted decimal commas":   swap("1234.5", `"1234,5"`, "0.25", `"0,25"`),
		"thousands commas":        swap("1234.5", `"1,234.50"`, "1200", `"1,200"`),
		"thousands points":        swap(",", ";", "1234.5", "1.234,5", "1200", "1.200", "0.25", "0,25"),
		"thousands spaces":        swap(",", ";", "1234.5", "1\u00a0234,5", "1200", "1 200", "0.25", "0,25"),
		"thousands apostrophes":   swap("1234.5", "1'234.5"),
		"currency symbols":        swap("1234.5", "€1234.5", "0.25", "0.25 €"),
		"yes and no":              swap("true", "Yes", "false", "NO"),
		"UTC":                     dates("2010-12-01 07:26:00 UTC", "2010-12-13 19:26:00.000 UTC"),
		"offset after a space":    dates("2010-12-01 09:26:00 +0200", "2010-12-13 14:26:00 -0500"),
		"month names":             dates("1 Dec 2010 08:26", `"December 13, 2010 8:26 PM"`),
		"month first":             dates("12/1/2010 8:26", "12/13/2010 20:26"),
		"day first":               dates("01/12/10 08:26", "13/12/10 20:26"),
		"dots":                    dates("01.12.2010 08:26", "13.12.2010 20:26:00"),
		"year first with slashes": dates("2010/12/01 8:26", "2010/12/13 20:26"),
		"serial days":             dates("40513.3513888889", "40525.8513888889"),
		"Unix times":              dates("1291188360", "1292268360000"),
	} {
		for kind, text := range clean {
			t.Run(name+"/"+string(kind), func(t *testing.T) {
				q := request(t, kind, save(text))
				if name == "windows-1252" {
					q.Table.Encoding = name
				}
				expect(t, q, want[kind]...)
			})
		}
	}
}

const orderHeader = "eventType;productId;unitPrice;occurredAt\n"

func orderRow(price, date string) string { return "ORDER_CREATED;a;" + price + ";" + date + "\n" }

func orderLine(price, date string) string {
	return "{eventType:ORDER_CREATED,items:[{finalAmount:" + price + ",productId:a,quantity:1}],occurredAt:" + date + "T00:00:00+01:00}"
}

func TestAmbiguousFilesNeedAFlagOrAClue(t *testing.T) {
	ambiguous := orderHeader + orderRow("1,234", "02/03/2020")
	q := request(t, importer.Events, ambiguous)
	refused := func(want ...string) {
		t.Helper()
		_, err := try(t, q)
		for _, part := range want {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("got %v, want %q in it", err, part)
			}
		}
	}
	refused("0.csv:2", `column "occurredAt"`, `"02/03/2020"`, "--dates")
	q.Spelling.Dates = sheet.DayFirst
	refused("0.csv:2", `column "unitPrice"`, `"1,234"`, "--decimal")
	q.Spelling.Decimal = sheet.Comma
	expect(t, q, orderLine("1.234", "2020-03-02"))

	expect(t, request(t, importer.Events, ambiguous, orderHeader+orderRow("2.5", "02/13/2020")), orderLine("1234", "2020-02-03"), orderLine("2.5", "2020-02-13"))
	q = request(t, importer.Events, ambiguous+orderRow("2.5", "02/13/2020")+orderRow("2.5", "13/02/2020"))
	refused("--dates")
	expect(t, request(t, importer.Events, strings.ReplaceAll(orderHeader+orderRow("1.234", "2020-02-03"), ";", ",")), orderLine("1.234", "2020-02-03"))
}

func TestRejectionsNameFileLineColumnAndReason(t *testing.T) {
	q := request(t, importer.Events, "Title\n"+orderHeader+
		orderRow("n/a", "2020-02-03")+
		orderRow("1", "2020-02-30")+
		orderRow("1", "")+
		"ORDER_CREATED;\"two\nlines\";1\n"+
		"ORDER_CREATED;a;1;5;2020-02-03\n"+
		"ORDER_CREATED;\"a\"b;1;2020-02-03\n"+
		"ORDER_CREATED;1.23457E+12;1;2020-02-03\n"+
		"ORDER_CREATED;caf\xe9;1;2020-02-03\n"+
		"CART;a;1;2020-02-03\n"+
		"PRODUCT_VIEWED;12\" pizza;;2020-02-03\n")
	expect(t, q,
		`0.csv:3: column "unitPrice": unitPrice "n/a" is not a number`,
		`0.csv:4: column "occurredAt": occurredAt "2020-02-30" is not a time such as 2026-04-15 10:15:30`,
		`0.csv:5: column "occurredAt": occurredAt is missing`,
		`0.csv:6: the row has 3 cells, but column 4 is needed`,
		`0.csv:8: the row has 5 cells, but the header has 4: a cell that holds ';' needs quotes`,
		`0.csv:9: a quoted cell is not closed properly`,
		`0.csv:10: column "productId": productId "1.23457E+12" is a long id that a spreadsheet has rounded: export the column as text`,
		`0.csv:11: column "productId": productId is not UTF-8: name the file's encoding with --encoding`,
		`0.csv:12: column "eventType": eventType "CART" is unknown`,
		`{eventType:PRODUCT_VIEWED,occurredAt:2020-02-03T00:00:00+01:00,productId:12\ pizza}`)
}

func TestFilesThatCannotBeReadAreRefusedWhole(t *testing.T) {
	good := orderHeader + orderRow("1", "2020-02-03")
	for want, text := range map[string]string{
		"the file is empty":                      "",
		"a quote that opens on line 3":           good + "ORDER_CREATED;a;1;\"2020-02-03\n" + orderRow("1", "2020-02-03"),
		"after line 2 is longer than the limit":  good + strings.Repeat("x", sheet.MaxRowBytes+1<<20),
		"unexpected EOF":                         gzipped(good)[:40],
		"--column productId=HEADER":              "sku,date\na,2020-02-03\n",
		"--type":                                 "productId,occurredAt\na,2020-02-03\n",
		`columns 1 and 2 are both named "produc`: "productId,productId,eventType,occurredAt\n",
		"damaged or cut short":                   "PK\x03\x04",
	} {
		if _, err := try(t, request(t, importer.Events, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestAFileWithoutAHeader(t *testing.T) {
	q := request(t, importer.Events, "7\ta\tpv\t1580684400\n7\ta\tcart\t1580684400\n")
	q.Table.Header = []string{"userId", "productId", "eventType", "occurredAt"}
	q.Mapping = must(q.Mapping.With(mapping.Shorthand{TypeValues: map[string]string{"pv": "PRODUCT_VIEWED", "cart": "skip"}}))
	expect(t, q, "{eventType:PRODUCT_VIEWED,occurredAt:2020-02-03T00:00:00+01:00,productId:a,visitorId:7}")
}

func TestJSONLinesKeepTheirLineNumbers(t *testing.T) {
	const view = `{"eventType":"PRODUCT_VIEWED","productId":1,"occurredAt":%s}` + "\r\n\r\n"
	expect(t, request(t, importer.Events, fmt.Sprintf(view+view+"{\n", `"2020-02-03 00:00:00 UTC"`, "40513")),
		"{eventType:PRODUCT_VIEWED,occurredAt:2020-02-03T01:00:00+01:00,productId:1}",
		"0.csv:3: occurredAt 1970-01-01T11:15:13Z is before 2000",
		"0.csv:5: the event is not valid JSON")
}

func TestAnOversizedEventCostsOnlyItself(t *testing.T) {
	const (
		view = `{"eventType":"PRODUCT_VIEWED","productId":1,"occurredAt":"2020-02-03T00:00"}`
		want = "{eventType:PRODUCT_VIEWED,occurredAt:2020-02-03T00:00:00+01:00,productId:1}"
	)
	padded := func(size int) string { return `{"x":"` + strings.Repeat("x", size-8) + "\"}\n" }
	expect(t, request(t, importer.Events, padded(event.MaxBytes+1)+view+"\n"+padded(sheet.MaxRowBytes+1<<20)+view),
		"0.csv:1: the event has 1048577 bytes; the limit is 1048576", want, "0.csv:3: the line is longer than the limit of 16 MiB", want)

	got := must(try(t, request(t, importer.Events, orderHeader+"PRODUCT_VIEWED;"+strings.Repeat("x", 3*event.MaxBytes)+";;2020-02-03\nPRODUCT_VIEWED;1;;2020-02-03\n")))
	if len(got) != 2 || !strings.HasPrefix(got[0], `0.csv:2: column "productId"`) || got[1] != want {
		t.Errorf("a table: %.200q", got)
	}
}

func TestARowOfTotalsIsNoProduct(t *testing.T) {
	expect(t, request(t, importer.Products, "productId,productName,price\ntotal,Total toothpaste,2\nGrand Total:,,2\n"),
		"{eventType:PRODUCT_UPDATED,price:2,productId:total,productName:Total toothpaste}",
		`0.csv:3: column "productId": productId "Grand Total:" looks like a row of totals: remove it, or give the product a name`)
}
