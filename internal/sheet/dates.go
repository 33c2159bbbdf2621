package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
)

var errNotTime = errors.New("is not a time such as 2026-04-15 10:15:30")

// A date of three parts, which may follow a weekday; then a clock time and an offset, both optional.
var dateAndClock = regexp.MustCompile(`(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?` +
	`(\d{1,4}|[a-z]{3,9})([-/. ]) *(\d{1,2}|[a-z]{3,9})[-/., ] *(\d{1,4})` +
	`(?:(?:T|,? +)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?[ \x{202f}]*([ap]m)? *(Z|UTC|GMT)? *([-+]\d\d(?::?\d\d)?)?)?$`)

// Time reads the usual spellings of a time. One without an offset is shop time.
func (v *Values) Time(text string) (time.Time, error) {
	if text == v.lastDate {
		return v.lastTime, nil
	}
	at, err := v.readTime(text)
	if err == nil {
		v.lastDate, v.lastTime = text, at
	}
	return at, err
}

func (v *Values) readTime(text string) (time.Time, error) {
	strict := text
	if clock, utc := strings.CutSuffix(text, " UTC"); utc {
		strict = clock + "Z"
	}
	at, readable := event.ParseTime(strict, v.Calendar)
	switch {
	case readable && at.Unix() < 1e8:
		return v.smallNumber(text, at), nil
	case readable:
		return at, nil
	}
	parts := dateAndClock.FindStringSubmatch(text)
	if parts == nil {
		return at, errNotTime
	}
	year, month, day, err := v.date(parts[1], parts[3], parts[4], parts[2] == ".")
	if err != nil {
		return at, err
	}
	hour, _ := strconv.Atoi(parts[5])
	if half := strings.ToLower(parts[9]); half != "" && hour <= 12 {
		if hour %= 12; half == "pm" {
			hour += 12
		}
	}
	offset := parts[11]
	if offset == "" && parts[10] != "" {
		offset = "Z"
	}
	strict = fmt.Sprintf("%04d-%02d-%02dT%02d:%s:%s.%s%s", year, month, day, hour, cmp.Or(parts[6], "00"), cmp.Or(parts[7], "00"), cmp.Or(parts[8], "0"), offset)
	if at, readable = event.ParseTime(strict, v.Calendar); !readable {
		return at, errNotTime
	}
	return at, nil
}

// smallNumber reads what is too small for a Unix time as 20260415, or as a spreadsheet's count of days.
func (v *Values) smallNumber(text string, unix time.Time) time.Time {
	if date, err := time.Parse("20060102", text); err == nil {
		return v.Calendar.Instant(date)
	}
	const daysTo1970, daysTo2000, daysTo2100 = 25569, 36526, 73051
	if days, err := strconv.ParseFloat(text, 64); err == nil && days >= daysTo2000 && days < daysTo2100 {
		return v.Calendar.Instant(time.Unix(int64(math.Round((days-daysTo1970)*86400)), 0).UTC())
	}
	return unix
}

func (v *Values) date(first, second, third string, dotted bool) (year, month, day int, err error) {
	a, b := datePart(first), datePart(second)
	year = datePart(third)
	switch {
	case len(first) == 4 && isDigits(first):
		return a, b, year, nil
	case len(third) == 2:
		year += 2000
	case len(third) != 4:
		return 0, 0, 0, errNotTime
	}
	order := v.Known.Dates
	switch {
	case !isDigits(first):
		order = MonthFirst
	case !isDigits(second):
		order = DayFirst
	case order != 0:
		if order == DayFirst && b > 12 || order == MonthFirst && a > 12 {
			err = errors.New("has the day and the month the other way round than expected")
		}
	case a == b || dotted && b <= 12: // nobody writes the month first with dots
		order = DayFirst
	case a > 12 && a <= 31 && b <= 12:
		order, v.Clues.Dates = DayFirst, v.Clues.Dates|DayFirst
	case b > 12 && b <= 31 && a <= 12:
		order, v.Clues.Dates = MonthFirst, v.Clues.Dates|MonthFirst
	case a > 12 || b > 12 || a == 0 || b == 0:
		err = errNotTime
	default:
		err = ErrAmbiguousDate
	}
	if order == DayFirst {
		return year, b, a, err
	}
	return year, a, b, err
}

// datePart returns a number, or that of a month's English name, or 0.
func datePart(text string) int {
	if isDigits(text) {
		number, _ := strconv.Atoi(text)
		return number
	}
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); len(text) <= len(name) && strings.EqualFold(text, name[:len(text)]) {
			return int(month)
		}
	}
	return 0
}
