package sheet

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/shelfrank/shelfrank/internal/event"
)

// Number respells a number with a decimal point and no separators.
// What is no number comes back as it is, for the rules to reject.
func (v *Values) Number(text string) (string, error) {
	if event.IsDigits(text) || slices.Contains(v.Stored.Fractions, text) {
		return text, nil
	}
	// A shortcut for most prices. Only with three digits after it could the point separate thousands.
	if whole, fraction, _ := strings.Cut(text, "."); event.IsDigits(whole) && event.IsDigits(fraction) && len(fraction) != 3 && v.Known.Decimal != Comma {
		v.Clues.Decimal |= Point
		return text, nil
	}
	sign, digits, exponent := splitNumber(text)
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

// splitNumber takes off a currency, and the sign as accountants and typesetters write it.
func splitNumber(text string) (sign, digits, exponent string) {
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
	if fraction != "" && !event.IsDigits(fraction) || whole == "" && fraction == "" {
		return "", false
	}
	if whole != "" && !event.IsDigits(whole) {
		groups := strings.Split(strings.Map(func(r rune) rune {
			if r == '\'' || r == '’' || unicode.IsSpace(r) {
				return separator
			}
			return r
		}, whole), string(separator))
		for i, group := range groups {
			// India groups by two, above the first thousand.
			fits := len(group) == 3 || i == 0 && len(group) < 3 || len(group) == 2 && i < len(groups)-1
			if !event.IsDigits(group) || !fits || whole[0] == '0' {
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
