package ranking

import (
	"errors"
	"strconv"
	"strings"
)

// Decimal is a number with four decimals, held in ten-thousandths: an amount of
// money or a weight.
type Decimal int64

// One is the Decimal 1, and MaxDecimal the largest that ParseDecimal accepts.
const (
	One        Decimal = 10_000
	MaxDecimal         = 1_000_000_000_000 * One
)

// Errors of ParseDecimal.
var (
	ErrNotNumber = errors.New("is not a number")
	ErrTooLarge  = errors.New("is above the limit of 10^12")
)

// ParseDecimal reads "19.99", "-3" or "1.0E7" without passing through a float,
// and rounds half away from zero. exact is false when rounding lost something.
func ParseDecimal(text string) (value Decimal, exact bool, err error) {
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	var exponent int64
	if at := max(strings.IndexByte(text, 'e'), strings.IndexByte(text, 'E')); at >= 0 {
		if exponent, err = strconv.ParseInt(text[at+1:], 10, 16); err != nil {
			return 0, false, ErrNotNumber
		}
		text = text[:at]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" && fraction == "" {
		return 0, false, ErrNotNumber
	}

	exact = true
	kept := len(whole) + int(exponent) + 4 // digits still to come before the rounding place
	for _, part := range [...]string{whole, fraction} {
		for i := range len(part) {
			digit := Decimal(part[i] - '0')
			switch {
			case digit > 9:
				return 0, false, ErrNotNumber
			case kept > 0:
				value = min(value*10+digit, MaxDecimal+1)
			case digit > 0:
				exact = false
				if kept == 0 && digit >= 5 {
					value++
				}
			}
			kept--
		}
	}
	for ; kept > 0 && value != 0 && value <= MaxDecimal; kept-- {
		value *= 10
	}
	if value > MaxDecimal {
		return 0, false, ErrTooLarge
	}
	if negative {
		value = -value
	}
	return value, exact, nil
}

// Wide widens d for sums; the unit stays a ten-thousandth.
func (d Decimal) Wide() Int128 { return Wide(int64(d)) }

func (d Decimal) String() string { return d.Wide().Decimal(4) }

// MarshalJSON formats d as a number.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalJSON reads what MarshalJSON wrote.
func (d *Decimal) UnmarshalJSON(text []byte) (err error) {
	*d, _, err = ParseDecimal(string(text))
	return err
}
