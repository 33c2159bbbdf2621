package sheet

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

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
