package seed

import (
	"errors"
	"fmt"
	"iter"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

// OrderColumns is the header of a file of order lines.
const OrderColumns = "orderId,productId,quantity,unitPrice,occurredAt"

// OrderLine is a row of a shop's export of its sales.
type OrderLine struct {
	Order    string    `parquet:"orderId"`
	Product  string    `parquet:"productId,dict"`
	Quantity int32     `parquet:"quantity"`
	Cents    int64     `parquet:"unitPrice,decimal(2:18)"`
	At       time.Time `parquet:"occurredAt,timestamp(microsecond)"`
}

// OrderLines makes orders of three lines each, of the source's products and days.
func (s *Source) OrderLines(count int) iter.Seq[OrderLine] {
	return func(yield func(OrderLine) bool) {
		var at time.Time
		for i := range count {
			view := s.next()
			if i%3 == 0 {
				at = view.At
			}
			if !yield(OrderLine{"A" + strconv.Itoa(i/3), view.ProductID, 1 + s.random.Int32N(4), 99 + s.random.Int64N(9900), at.UTC()}) {
				return
			}
		}
	}
}

// OrderCSV formats a line under OrderColumns.
func OrderCSV(l OrderLine) []byte {
	return fmt.Appendf(nil, "%s,%s,%d,%d.%02d,%s", l.Order, l.Product, l.Quantity, l.Cents/100, l.Cents%100, l.At.Format(time.DateTime))
}

// WriteParquet writes lines with Snappy, as most warehouses do.
func WriteParquet(path string, lines []OrderLine) error {
	return parquet.WriteFile(path, lines, parquet.Compression(&parquet.Snappy))
}

// WriteWorkbook writes lines to one sheet, with numbers and times stored as such.
func WriteWorkbook(path string, lines []OrderLine) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	sheet, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	err = sheet.SetRow("A1", []any{"orderId", "productId", "quantity", "unitPrice", "occurredAt"})
	for i := 0; i < len(lines) && err == nil; i++ {
		l := lines[i]
		err = sheet.SetRow("A"+strconv.Itoa(i+2), []any{l.Order, l.Product, l.Quantity, float64(l.Cents) / 100, l.At})
	}
	if err := errors.Join(err, sheet.Flush()); err != nil {
		return err
	}
	return book.SaveAs(path)
}
