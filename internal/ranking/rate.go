package ranking

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
)

// Rate is what one unit of a currency is worth in the shop's, in units of 10^-12.
// Four decimals would not do: a rupiah is worth about 0.00005 euros.
type Rate int64

// Parity is the Rate 1.
const Parity Rate = 1e12

const (
	rateDecimals = 12
	maxRate      = 1_000_000
)

var plainNumber = regexp.MustCompile(`^(\d{1,20}\.?\d{0,30}|\.\d{1,30})([eE][-+]?\d{1,2})?$`)

// ParseRate reads "0.85", and rounds it to twelve decimals.
func ParseRate(text string) (Rate, error) {
	invalid := func() error {
		return fmt.Errorf("must be a number above 0 and up to %d, such as 0.85, not %.40q", maxRate, text)
	}
	if !plainNumber.MatchString(text) {
		return 0, invalid()
	}
	exact, _ := new(big.Rat).SetString(text) // it is a plain number
	if exact.Cmp(big.NewRat(maxRate, 1)) > 0 {
		return 0, invalid()
	}
	scaled := exact.Mul(exact, big.NewRat(int64(Parity), 1))
	rounded, err := strconv.ParseInt(scaled.FloatString(0), 10, 64)
	if err != nil || rounded == 0 {
		return 0, invalid()
	}
	return Rate(rounded), nil
}

func (r Rate) String() string { return Wide(int64(r)).Decimal(rateDecimals) }

// MarshalJSON formats r as a number.
func (r Rate) MarshalJSON() ([]byte, error) { return []byte(r.String()), nil }
