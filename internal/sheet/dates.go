package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/shelfrank/shelfrank/internal/event"
)

var errNotTime = errors.New("is not a time such as 2026-04-15 10:15:30")

// A date of three parts, which may follow a weekday; then a clock time, a zone and an offset, all optional.
var dateAndClock = regexp.MustCompile(`(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?` +
	`(\d{1,4}|[a-z]{3,9})([-/. ]) *(\d{1,2}|[a-z]{3,9})[-/., ] *(\d{1,4})\.?` +
	`(?:(?:T|,? +(?:at )?)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? *(?:([ap])\.? ?m\b\.?)? *` +
	`([a-z]{1,5})? *(?:([-+])(\d\d?)(?::?(\d\d))?)?)?$`)

// The parts of dateAndClock after the date.
const (
	partHour = iota + 5
	partMinute
	partSecond
	partFraction
	partHalf
	partZone
	partOffsetSign
	partOffsetHours
	partOffsetMinutes
)

// Chinese, Japanese and Korean put a unit after each number, and the half of the day before the clock.
var (
	eastAsianDate  = regexp.MustCompile(`^(\d{4}) *[年년] *(\d\d?) *[月월] *(\d\d?) *[日일] *(?:[(（]\pL[)）])?`)
	eastAsianClock = regexp.MustCompile(`(\d\d?) *[時时시] *(\d\d?) *[分분](?: *(\d\d?) *[秒초])?`)
	eastAsianHalf  = regexp.MustCompile(`(?:(오전|午前|上午)|오후|午後|下午) *([\d:]+)`)
)

// westernise respells a time so that dateAndClock can read it.
func westernise(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text
	}
	text = eastAsianDate.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1-$2-$3 ")
	if clock := eastAsianClock.FindStringSubmatch(text); clock != nil {
		text = strings.Replace(text, clock[0], fmt.Sprintf("%s:%02s:%02s", clock[1], clock[2], clock[3]), 1)
	}
	if clock := eastAsianHalf.FindStringSubmatch(text); clock != nil {
		half := " am"
		if clock[1] == "" {
			half = " pm"
		}
		text = strings.Replace(text, clock[0], " "+clock[2]+half, 1)
	}
	return strings.TrimSpace(text)
}

// Time reads the usual spellings of a time. One without an offset is shop time.
func (v *Values) Time(text string) (time.Time, error) {
	if text == v.lastDate && text != "" {
		return v.lastTime, nil
	}
	at, err := v.readTime(text)
	if err == nil {
		v.lastDate, v.lastTime = text, at
	}
	return at, err
}

func (v *Values) readTime(text string) (time.Time, error) {
	// As Unix times, 20250309141000 and 202503091410 would be centuries ahead and decades ago.
	if (len(text) == 12 || len(text) == 14) && strings.HasPrefix(text, "20") && event.IsDigits(text) {
		if clock, err := time.Parse("20060102150405"[:len(text)], text); err == nil {
			return v.Calendar.Instant(clock), nil
		}
	}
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
	parts := dateAndClock.FindStringSubmatch(westernise(text))
	if parts == nil {
		return at, errNotTime
	}
	year, month, day, err := v.date(parts[1], parts[3], parts[4], parts[2] == ".")
	if err != nil {
		return at, err
	}
	hour, _ := strconv.Atoi(parts[partHour])
	if half := strings.ToLower(parts[partHalf]); half != "" && hour <= 12 {
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	var (
		offset string
		ahead  time.Duration
	)
	switch zone := parts[partZone]; {
	case parts[partOffsetSign] != "" && zone != "" && !slices.Contains([]string{"GMT", "UTC"}, strings.ToUpper(zone)):
		return at, errNotTime
	case parts[partOffsetSign] != "":
		offset = fmt.Sprintf("%s%02s:%02s", parts[partOffsetSign], parts[partOffsetHours], parts[partOffsetMinutes])
	case zone != "":
		if ahead, err = zoneOffset(zone, year, v.Calendar.Zone); err != nil {
			return at, err
		}
		offset = "Z"
	}
	strict = fmt.Sprintf("%04d-%02d-%02dT%02d:%02s:%02s.%s%s", year, month, day, hour, parts[partMinute], parts[partSecond], cmp.Or(parts[partFraction], "0"), offset)
	if at, readable = event.ParseTime(strict, v.Calendar); !readable {
		return at, errNotTime
	}
	return at.Add(-ahead), nil
}

// smallNumber reads what is too small for a Unix time as 20260415, or as a spreadsheet's count of days.
func (v *Values) smallNumber(text string, unix time.Time) time.Time {
	if date, err := time.Parse("20060102", text); err == nil {
		return v.Calendar.Instant(date)
	}
	if days, err := strconv.ParseFloat(text, 64); err == nil {
		if clock := dayNumberTime(days, v.Stored.From1904, time.Second); clock.Year() >= 2000 && clock.Year() < 2100 {
			return v.Calendar.Instant(clock)
		}
	}
	return unix
}

func (v *Values) date(first, second, third string, dotted bool) (year, month, day int, err error) {
	a, b := datePart(first), datePart(second)
	year = datePart(third)
	switch {
	case len(first) == 4 && event.IsDigits(first):
		return a, b, year, nil
	case len(third) == 2:
		year += 2000
	case len(third) != 4:
		return 0, 0, 0, errNotTime
	}
	order := v.Known.Dates
	switch {
	case !event.IsDigits(first):
		order = MonthFirst
	case !event.IsDigits(second):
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
	if event.IsDigits(text) {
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
