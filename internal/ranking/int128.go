package ranking

import (
	"cmp"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// Int128 is a signed 128-bit integer. A thousand orders of the largest amount
// already overflow 64 bits, and math/big allocates for every sum.
type Int128 struct {
	Hi int64
	Lo uint64
}

// Wide widens n.
func Wide(n int64) Int128 { return Int128{Hi: n >> 63, Lo: uint64(n)} }

// Add returns a + b.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{Hi: a.Hi + b.Hi + int64(carry), Lo: lo}
}

// Neg returns -a.
func (a Int128) Neg() Int128 { return Int128{Hi: ^a.Hi, Lo: ^a.Lo}.Add(Int128{Lo: 1}) }

// Mul returns a * n for n >= 0.
func (a Int128) Mul(n int64) Int128 {
	hi, lo := bits.Mul64(a.Lo, uint64(n))
	return Int128{Hi: a.Hi*n + int64(hi), Lo: lo}
}

// Div returns a / n for n > 0, rounded half away from zero.
func (a Int128) Div(n int64) Int128 {
	if a.Hi < 0 {
		return a.Neg().Div(n).Neg()
	}
	a = a.Add(Wide(n / 2))
	if a.Hi == 0 {
		return Int128{Lo: a.Lo / uint64(n)}
	}
	lo, _ := bits.Div64(uint64(a.Hi%n), a.Lo, uint64(n))
	return Int128{Hi: a.Hi / n, Lo: lo}
}

// Compare orders a and b as cmp.Compare does.
func (a Int128) Compare(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Positive reports whether a > 0.
func (a Int128) Positive() bool { return a.Hi > 0 || a.Hi == 0 && a.Lo != 0 }

// Int64 returns a, and whether it fits.
func (a Int128) Int64() (int64, bool) { return int64(a.Lo), a.Hi == int64(a.Lo)>>63 }

// Float returns a as a float, which is exact up to 2^53.
func (a Int128) Float() float64 {
	if n, fits := a.Int64(); fits {
		return float64(n)
	}
	return float64(a.Hi)*0x1p64 + float64(a.Lo)
}

func (a Int128) String() string {
	if n, fits := a.Int64(); fits {
		return strconv.FormatInt(n, 10)
	}
	n := new(big.Int).Lsh(big.NewInt(a.Hi), 64)
	return n.Add(n, new(big.Int).SetUint64(a.Lo)).String()
}

// Decimal formats a / 10^places exactly, without trailing zeros.
func (a Int128) Decimal(places int) string {
	if a.Hi < 0 {
		return "-" + a.Neg().Decimal(places)
	}
	digits := a.String()
	digits = strings.Repeat("0", max(0, places+1-len(digits))) + digits
	point := len(digits) - places
	if fraction := strings.TrimRight(digits[point:], "0"); fraction != "" {
		return digits[:point] + "." + fraction
	}
	return digits[:point]
}
