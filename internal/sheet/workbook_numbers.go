package sheet

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/shelfrank/shelfrank/internal/event"
)

// numberFormat is as much of a cell's format as changes its meaning. Rounding and separators do not.
type numberFormat struct {
	time  bool
	zeros int // the width of a format such as 00000, in which codes keep their leading zeros
}

func numberFormats(metadata *excelize.File) (formats []numberFormat) {
	if metadata.Styles == nil || metadata.Styles.CellXfs == nil {
		return nil
	}
	custom := map[int]numberFormat{}
	if listed := metadata.Styles.NumFmts; listed != nil {
		for _, format := range listed.NumFmt {
			custom[format.NumFmtID] = customFormat(format.FormatCode)
		}
	}
	for _, style := range metadata.Styles.CellXfs.Xf {
		id := 0
		if style.NumFmtID != nil {
			id = *style.NumFmtID
		}
		format, isCustom := custom[id]
		if !isCustom {
			// The built-in formats of dates and times: Western, East Asian and Thai.
			format.time = id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 45 && id <= 47 || id >= 50 && id <= 58 || id >= 71 && id <= 81
		}
		formats = append(formats, format)
	}
	return formats
}

func customFormat(code string) numberFormat {
	if strings.Trim(code, "0") == "" {
		return numberFormat{zeros: len(code)}
	}
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	isTime := func(token nfp.Token) bool { return token.TType == nfp.TokenTypeDateTimes }
	return numberFormat{time: len(sections) > 0 && slices.ContainsFunc(sections[0].Items, isTime)}
}

// spellNumber writes the value that a cell stores, not the rounded or localised one that it shows.
func (b *workbook) spellNumber(stored string, style int) string {
	var format numberFormat
	if style >= 0 && style < len(b.formats) {
		format = b.formats[style]
	}
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	const daysTo10000 = 2958466
	if format.time && number >= 0 && number < daysTo10000 {
		at := dayNumberTime(number, b.from1904, time.Millisecond)
		if number < 1 {
			return at.Format(time.TimeOnly)
		}
		return strings.TrimSuffix(at.Format(shopTime), " 00:00:00")
	}
	spelled := spellFloat(number, 64, exactInWorkbook)
	if len(spelled) < format.zeros && event.IsDigits(spelled) {
		return strings.Repeat("0", format.zeros-len(spelled)) + spelled
	}
	return spelled
}

// dayNumberTime returns the clock time, as if in UTC, that a spreadsheet's count of days stands for.
func dayNumberTime(days float64, from1904 bool, precision time.Duration) time.Time {
	daysTo1970 := 25569.0
	if from1904 {
		daysTo1970 -= 1462
	}
	return time.UnixMilli(int64(math.Round((days - daysTo1970) * 86_400_000))).UTC().Round(precision)
}
