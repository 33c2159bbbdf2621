package importer_test

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/shelfrank/shelfrank/internal/importer"
)

var saleHeader = []any{"eventType", "orderId", "productId", "finalAmount", "occurredAt"}

// workbook has a sheet of sales for each name.
func workbook(from1904 bool, sheets map[string][][]any) string {
	book := excelize.NewFile()
	must(0, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	for name, rows := range sheets {
		must(book.NewSheet(name))
		for i, row := range append([][]any{saleHeader}, rows...) {
			must(0, book.SetSheetRow(name, must(excelize.CoordinatesToCellName(1, i+1)), &row))
		}
	}
	return must(book.WriteToBuffer()).String()
}

// expectLike checks that files give the events of a plain CSV file of sales, and then those rejections.
func expectLike(t *testing.T, q importer.Request, sales string, rejections ...string) {
	t.Helper()
	plain := request(t, importer.Events, "eventType,orderId,productId,finalAmount,occurredAt\n"+sales)
	expect(t, q, append(must(try(t, plain)), rejections...)...)
}

func TestWorkbookNumbersReadOneWayBesideTextsWithCommas(t *testing.T) {
	noon := time.Date(2025, 3, 3, 12, 0, 0, 0, time.UTC)
	file := workbook(true, map[string][][]any{"Sales": {
		{"ORDER_CREATED", 1, 4006381333931, 1.234, noon},
		{"ORDER_CREATED", 2, "cup", "2,5", 44257.5},
		{"ORDER_CREATED", 3, "cup", "1.234", "03.03.2025 12:00"},
		{"ORDER_CREATED", 1.5e17, "cup", 1, noon},
	}})
	expectLike(t, request(t, importer.Events, file),
		"ORDER_CREATED,1,4006381333931,1.2340,2025-03-03 12:00\nORDER_CREATED,2,cup,2.5,2025-03-03 12:00\nORDER_CREATED,3,cup,1234,2025-03-03 12:00\n",
		`0.csv:5: column "orderId": orderId "1.5000000000000000E+17" is a long id that a spreadsheet has rounded: export the column as text`)
}

func TestEachSheetIsImportedOnce(t *testing.T) {
	s, q := newShop(t), request(t, importer.Events, workbook(false, map[string][][]any{
		"March": {{"ORDER_CREATED", 1, "cup", 5, "2025-03-03"}},
		"April": {{"ORDER_CREATED", 2, "cup", 7, "2025-04-03"}},
	}))
	for _, q.Table.Sheet = range []string{"March", "April", "march"} {
		s.run(q)
	}
	s.expect(countsQuery, "2025-03-03 cup 0 0 1 1 5", "2025-04-03 cup 0 0 1 1 7")
}

func TestWorkbookAndParquetComeGzippedAndThroughAPipe(t *testing.T) {
	type sale struct {
		Type    string         `parquet:"event_type"`
		Order   int64          `parquet:"order_id"`
		Product string         `parquet:"product_id"`
		Amount  int64          `parquet:"final_amount,decimal(2:18)"`
		At      time.Time      `parquet:"occurred_at"`
		Unused  map[string]int `parquet:"unused"`
	}
	var columns bytes.Buffer
	must(0, parquet.Write(&columns, []sale{{"ORDER_CREATED", 1, "cup", 1990, time.Date(2025, 3, 3, 11, 0, 0, 0, time.UTC), nil}}))
	const want = "ORDER_CREATED,1,cup,19.9,2025-03-03 12:00\n"
	stdin := os.Stdin
	defer func() { os.Stdin = stdin }()
	for _, file := range []string{columns.String(), workbook(false, map[string][][]any{"Sales": {{"ORDER_CREATED", 1, "cup", 19.9, 45719.5}}})} {
		expectLike(t, request(t, importer.Events, gzipped(file)), want)

		out, in, err := os.Pipe()
		must(0, err)
		go func() { must(in.WriteString(file)); must(0, in.Close()) }()
		os.Stdin = out
		expectLike(t, importer.Request{Kind: importer.Events, Files: []string{"-"}}, want)
		must(0, out.Close())
	}
}

func TestAnAmountThatNamesItsCurrencyIsNotCountedAsTheShops(t *testing.T) {
	got := strings.Join(must(try(t, request(t, importer.Events, "eventType,orderId,productId,finalAmount,currency,occurredAt\n"+
		"ORDER_CREATED,1,cup,US $4.50,,2025-03-03\nORDER_CREATED,2,cup,R$ 20,,2025-03-03\nORDER_CREATED,3,cup,3 EUR,USD,2025-03-03\n"))), "\n")
	for _, want := range []string{"finalAmount:4.5", "is BRL, but the shop's is USD", `"3 EUR" is in EUR, but the row's currency is USD`} {
		if !strings.Contains(got, want) {
			t.Errorf("%s\nlacks %s", got, want)
		}
	}
}
