package sheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquetColumn reads one column, a page at a time.
type parquetColumn struct {
	place         int
	leaf          *parquet.Column
	typeName      string
	spell         func(parquet.Value) string // nil for a type that is not read
	numeric, list bool

	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	buffer [256]parquet.Value
	unread []parquet.Value
}

func newParquetColumn(field *parquet.Column, place int) *parquetColumn {
	c := &parquetColumn{place: place, leaf: field}
	// Writers wrap the elements of a list in up to two groups.
	for len(c.leaf.Columns()) == 1 {
		c.leaf = c.leaf.Columns()[0]
	}
	_, isMap := annotationOf(field).(*format.MapType)
	switch c.list = c.leaf.MaxRepetitionLevel() > 0; {
	case isMap:
		c.typeName = "map"
	case !c.leaf.Leaf() && !c.list:
		c.typeName = field.Type().String()
	case !c.leaf.Leaf() || c.leaf.MaxRepetitionLevel() > 1:
		c.typeName = "list of structs or lists"
	default:
		c.typeName = c.leaf.Type().String()
		c.spell, c.numeric = speller(c.leaf)
	}
	return c
}

func annotationOf(column *parquet.Column) format.LogicalTypeValue {
	if logical := column.Type().LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

// cell returns the next row's value, and a list as a JSON array.
func (c *parquetColumn) cell() (string, error) {
	if err := c.fill(); errors.Is(err, io.EOF) {
		return "", io.ErrUnexpectedEOF
	} else if err != nil {
		return "", err
	}
	if !c.list {
		return c.take(), nil
	}
	var elements []string
	for size := 0; size <= MaxRowBytes; {
		element := c.take()
		if size += len(element) + len(`"",`); element != "" {
			elements = append(elements, element)
		}
		if err := c.fill(); err != nil && !errors.Is(err, io.EOF) {
			return "", err
		} else if err == nil && c.unread[0].RepetitionLevel() > 0 {
			continue
		}
		if elements == nil {
			return "", nil
		}
		array, err := json.Marshal(elements)
		return string(array), err
	}
	return "", errRowTooLong
}

func (c *parquetColumn) take() string {
	value := c.unread[0]
	if c.unread = c.unread[1:]; value.IsNull() {
		return ""
	}
	return c.spell(value)
}

// fill makes sure of an unread value, or returns io.EOF at the end of the row group.
func (c *parquetColumn) fill() (err error) {
	for len(c.unread) == 0 {
		if c.values == nil {
			c.release()
			if c.page, err = c.pages.ReadPage(); err != nil {
				return err
			}
			c.values = c.page.Values()
		}
		count, err := c.values.ReadValues(c.buffer[:])
		if c.unread = c.buffer[:count]; errors.Is(err, io.EOF) {
			c.values = nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (c *parquetColumn) release() {
	if c.page != nil {
		parquet.Release(c.page)
	}
	c.page, c.values, c.unread = nil, nil, nil
}

func (c *parquetColumn) close() error {
	c.release()
	return c.pages.Close()
}

// speller returns how a column's values are written as cells, or nil.
func speller(leaf *parquet.Column) (spell func(parquet.Value) string, numeric bool) {
	switch annotation := annotationOf(leaf).(type) {
	case nil:
		return plainSpeller(leaf.Type().Kind())
	case *format.StringType, *format.EnumType, *format.JsonType, *format.NullType:
		return spellText, false
	case *format.IntType:
		if annotation.IsSigned {
			return parquet.Value.String, false
		}
		return spellUnsigned, false
	case *format.DecimalType:
		return func(v parquet.Value) string { return spellDecimal(v, int(annotation.Scale)) }, true
	case *format.DateType:
		return func(v parquet.Value) string { return time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly) }, false
	case *format.TimestampType:
		if annotation.IsAdjustedToUTC {
			return timeSpeller(annotation.Unit, time.RFC3339Nano), false
		}
		return timeSpeller(annotation.Unit, shopTime), false
	case *format.TimeType:
		return timeSpeller(annotation.Unit, "15:04:05.999999999"), false
	case *format.UUIDType:
		return func(v parquet.Value) string {
			id := v.ByteArray()
			return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}, false
	}
	return nil, false
}

func plainSpeller(kind parquet.Kind) (spell func(parquet.Value) string, numeric bool) {
	switch kind {
	case parquet.Boolean, parquet.Int32, parquet.Int64:
		return parquet.Value.String, false
	case parquet.Int96:
		return spellInt96, false
	case parquet.Float:
		return func(v parquet.Value) string { return spellOrMissing(float64(v.Float()), 32, exactInFloat) }, true
	case parquet.Double:
		return func(v parquet.Value) string { return spellOrMissing(v.Double(), 64, exactInDouble) }, true
	case parquet.ByteArray: // older writers do not mark their strings
		return spellText, false
	default:
		return nil, false
	}
}

func spellText(v parquet.Value) string { return strings.TrimSpace(string(v.ByteArray())) }

// spellOrMissing takes NaN for an empty cell, as data frames mean it.
func spellOrMissing(number float64, bits int, exact float64) string {
	if math.IsNaN(number) {
		return ""
	}
	return spellFloat(number, bits, exact)
}

func spellUnsigned(v parquet.Value) string {
	if v.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(v.Uint32()), 10)
	}
	return strconv.FormatUint(v.Uint64(), 10)
}

// spellDecimal drops the zeros at the end, so that an id of the type NUMERIC(38,9) is a whole number.
func spellDecimal(v parquet.Value, scale int) string {
	var digits string
	if kind := v.Kind(); kind == parquet.Int32 || kind == parquet.Int64 {
		digits = v.String()
	} else {
		stored := v.ByteArray() // in two's complement
		unscaled := new(big.Int).SetBytes(stored)
		if len(stored) > 0 && stored[0] >= 0x80 {
			unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
		}
		digits = unscaled.String()
	}
	const maxScale = 76 // of the widest decimal that is in use
	if scale < 0 || scale > maxScale {
		return digits + "E" + strconv.Itoa(-scale)
	}
	digits, negative := strings.CutPrefix(digits, "-")
	digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
	point := len(digits) - scale
	spelled := strings.TrimSuffix(digits[:point]+"."+strings.TrimRight(digits[point:], "0"), ".")
	if negative {
		return "-" + spelled
	}
	return spelled
}

func timeSpeller(unit format.TimeUnit, layout string) func(parquet.Value) string {
	instant := func(count int64) time.Time { return time.Unix(0, count) }
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		instant = time.UnixMilli
	case *format.MicroSeconds:
		instant = time.UnixMicro
	}
	return func(v parquet.Value) string { return instant(v.Int64()).UTC().Format(layout) }
}

// spellInt96 reads the timestamp of Spark and Hive: nanoseconds into a Julian day, in UTC.
func spellInt96(v parquet.Value) string {
	const julianDayOf1970 = 2440588
	words := v.Int96()
	return time.Unix((int64(words[2])-julianDayOf1970)*86400, int64(words[1])<<32|int64(words[0])).UTC().Format(time.RFC3339Nano)
}
