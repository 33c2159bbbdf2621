package sheet

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// DateOrder says how 01/02/2026 is read. As a clue, it may hold both orders.
type DateOrder uint8

// The orders.
const (
	DayFirst DateOrder = 1 << iota
	MonthFirst
)

// DecimalMark says how 1,234 and 1.234 are read. As a clue, it may hold both marks.
type DecimalMark uint8

// The marks.
const (
	Point DecimalMark = 1 << iota
	Comma
)

// Spelling is how a file writes dates and numbers. Zero is "not known".
type Spelling struct {
	Dates   DateOrder
	Decimal DecimalMark
}

// Add gathers clues.
func (s *Spelling) Add(clues Spelling) {
	s.Dates, s.Decimal = s.Dates|clues.Dates, s.Decimal|clues.Decimal
}

// Errors for a value that reads two ways while the spelling is not known.
var (
	ErrAmbiguousDate   = errors.New("may have the day or the month first")
	ErrAmbiguousNumber = errors.New("may have a decimal mark or a thousands separator")
)

// Values reads the dates and numbers of one file. It is for one goroutine.
type Values struct {
	Calendar ranking.Calendar
	Known    Spelling
	// Clues are what the values that read only one way have shown.
	Clues Spelling
	// Stored is that of the row which is being read.
	Stored Stored

	lastDate string // the rows of an order share their time
	lastTime time.Time
}

// Number respells a number with a decimal point and no separators.
// What is no number comes back as it is, for the rules to reject.
func (v *Values) Number(text string) (string, error) {
	if isDigits(text) || slices.Contains(v.Stored.Fractions, text) {
		return text, nil
	}
	sign, digits, exponent := dissect(text)
	asPoint, point := readAs(digits, '.', ',')
	asComma, comma := readAs(digits, ',', '.')
	switch {
	case point && comma && asPoint == asComma:
	case v.Known.Decimal == Point && comma && !point:
		return "", errors.New("has a decimal comma, where a point is expected")
	case v.Known.Decimal == Comma && point && !comma:
		return "", errors.New("has a decimal point, where a comma is expected")
	case !point && !comma:
		return text, nil
	case point && comma && v.Known.Decimal == 0:
		return "", ErrAmbiguousNumber
	case comma && (!point || v.Known.Decimal == Comma):
		asPoint = asComma
	}
	if point && !comma {
		v.Clues.Decimal |= Point
	} else if comma && !point {
		v.Clues.Decimal |= Comma
	}
	return sign + asPoint + exponent, nil
}

// dissect takes off a currency, and the sign as accountants and typesetters write it.
func dissect(text string) (sign, digits, exponent string) {
	digits, _ = cutMoneyMarks(text)
	// The dash of 10,- stands for no cents, and is no minus.
	for _, noCents := range [...]string{",-", ".-", ",–", ".–", ":-"} {
		digits = strings.TrimSuffix(digits, noCents)
	}
	for _, around := range [...][2]string{{"-", ""}, {"−", ""}, {"", "-"}, {"(", ")"}} {
		if inner, opened := strings.CutPrefix(digits, around[0]); opened {
			if inner, closed := strings.CutSuffix(inner, around[1]); closed {
				sign = "-"
				digits, _ = cutMoneyMarks(inner)
				break
			}
		}
	}
	if at := strings.IndexAny(digits, "eE"); at > 0 {
		return sign, digits[:at], digits[at:]
	}
	return sign, digits, ""
}

// readAs reads unsigned digits with that decimal mark, and with thousands set apart by
// separator, a space or an apostrophe.
func readAs(text string, mark, separator rune) (string, bool) {
	whole, fraction, marked := strings.Cut(text, string(mark))
	if fraction != "" && !isDigits(fraction) || whole == "" && fraction == "" {
		return "", false
	}
	if whole != "" && !isDigits(whole) {
		groups := strings.Split(strings.Map(func(r rune) rune {
			if r == '\'' || r == '’' || unicode.IsSpace(r) {
				return separator
			}
			return r
		}, whole), string(separator))
		for i, group := range groups {
			// India groups by two, above the first thousand.
			fits := len(group) == 3 || i == 0 && len(group) < 3 || len(group) == 2 && i < len(groups)-1
			if !isDigits(group) || !fits || whole[0] == '0' {
				return "", false
			}
		}
		whole = strings.Join(groups, "")
	} else if mark == '.' {
		return text, true
	}
	if marked {
		return whole + "." + fraction, true
	}
	return whole, true
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

// Flag respells a yes or a no as true or false. Anything else comes back as it is.
func Flag(text string) string {
	switch strings.ToLower(text) {
	case "true", "yes", "y":
		return "true"
	case "false", "no", "n":
		return "false"
	}
	return text
}
