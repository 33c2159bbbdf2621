package sheet_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
)

func parquetOf[Row any](rows []Row, options ...parquet.WriterOption) []byte {
	var file bytes.Buffer
	must(0, parquet.Write(&file, rows, options...))
	return file.Bytes()
}

// oneValue is a file with one row, and one column called id.
func oneValue(node parquet.Node, value any) []byte {
	var file bytes.Buffer
	writer := parquet.NewWriter(&file, parquet.NewSchema("", parquet.Group{"id": node}), parquet.Compression(&parquet.Snappy))
	must(writer.WriteRows([]parquet.Row{{parquet.ValueOf(value).Level(0, 0, 0)}}))
	must(0, writer.Close())
	return file.Bytes()
}

func TestParquetTypes(t *testing.T) {
	at := time.Date(2025, 3, 3, 10, 0, 0, 5e8, time.UTC)
	nanos := uint64(10*time.Hour + 5e8)
	for _, c := range []struct {
		node  parquet.Node
		value any
		want  string
	}{
		{parquet.String(), " mug ", "mug"},
		{parquet.Int(64), int64(math.MaxInt64), "9223372036854775807"},
		{parquet.Uint(32), int32(-1), "4294967295"},
		{parquet.Uint(64), int64(-1), "18446744073709551615"},
		{parquet.Leaf(parquet.BooleanType), true, "true"},
		{parquet.Leaf(parquet.FloatType), float32(19.9), "19.9"},
		{parquet.Leaf(parquet.DoubleType), 4006381333931.0, "4006381333931"},
		{parquet.Leaf(parquet.DoubleType), 1e17, "1.0000000000000000E+17"},
		{parquet.Leaf(parquet.DoubleType), math.NaN(), ""},
		{parquet.Decimal(2, 9, parquet.Int32Type), int32(-5), "-0.05"},
		{parquet.Decimal(9, 18, parquet.Int64Type), int64(120e9), "120"},
		{parquet.Decimal(3, 6, parquet.FixedLenByteArrayType(3)), [3]byte{0xff, 0xfb, 0x2e}, "-1.234"},
		{parquet.Date(), int32(20150), "2025-03-03"},
		{parquet.Timestamp(parquet.Millisecond), at.UnixMilli(), "2025-03-03T10:00:00.5Z"},
		{parquet.Timestamp(parquet.Microsecond), at.UnixMicro(), "2025-03-03T10:00:00.5Z"},
		{parquet.Timestamp(parquet.Nanosecond), at.UnixNano(), "2025-03-03T10:00:00.5Z"},
		{parquet.TimestampAdjusted(parquet.Microsecond, false), at.UnixMicro(), "2025-03-03 10:00:00.5"},
		{parquet.Leaf(parquet.Int96Type), deprecated.Int96{uint32(nanos), uint32(nanos >> 32), 2460738}, "2025-03-03T10:00:00.5Z"},
		{parquet.Time(parquet.Millisecond), int32(3_600_000), "01:00:00"},
		{parquet.UUID(), [16]byte{0: 0xab, 15: 1}, "ab000000-0000-0000-0000-000000000001"},
	} {
		expectRows(t, oneValue(c.node, c.value), "id", "1 "+c.want)
	}
	expectRefusal(t, oneValue(parquet.BSON(), []byte{5, 0, 0, 0, 0}), `column "id" is of the type BSON`)
}

func TestParquetListsAndStructsAcrossPagesAndRowGroups(t *testing.T) {
	type place struct {
		Market string `parquet:"market,dict"`
	}
	type row struct {
		ID      int               `parquet:"id"`
		Tags    []string          `parquet:"tags,list"`
		Segment *place            `parquet:"segment,optional"`
		Note    map[string]string `parquet:"note"`
	}
	var rows []row
	want := []string{"id|tags|segment.market|note"}
	for i := 1; i <= 3000; i++ {
		if i%3 == 0 {
			rows, want = append(rows, row{ID: i}), append(want, fmt.Sprintf("%d %[1]d|||", i))
			continue
		}
		rows = append(rows, row{i, []string{"a", fmt.Sprint(i)}, &place{"de"}, map[string]string{"k": "v"}})
		want = append(want, fmt.Sprintf(`%d %[1]d|["a","%[1]d"]|de|`, i))
	}
	expectRows(t, parquetOf(rows, parquet.MaxRowsPerRowGroup(1100), parquet.PageBufferSize(2048)), want...)
}

func TestParquetThatCannotBeReadIsRefused(t *testing.T) {
	type item struct{ SKU, Name string }
	expectRefusal(t, parquetOf([]struct{ Items []item }{{}}), `column "Items" is of the type list of structs`)
	expectRefusal(t, parquetOf([]struct{ Extra map[string]int }{{}}), `column "Extra" is of the type map`)
	expectRefusal(t, parquetOf([]struct{ SKU []string }{{}}), `column "SKU" is a list`)

	whole := oneValue(parquet.String(), strings.Repeat("mug", 100))
	expectRefusal(t, whole[:len(whole)-20], "cut short")
	expectRefusal(t, oneValue(parquet.String(), strings.Repeat("x", 17<<10)), "row 1 is longer than the limit of 16 KiB")
	expectRefusal(t, oneValue(parquet.String(), strings.Repeat("x", 129<<10)), "a page is larger than the limit of 128 KiB")
}
