// Package unscaled writes the binary decimals of Avro and Kafka Connect as JSON numbers.
package unscaled

import (
	"errors"
	"math/big"
	"strconv"
)

// maxSize bounds the bytes and the scale, so that a broken record costs little. It is far past any amount.
const maxSize = 1000

// Append writes integer × 10^-scale as a JSON number. The integer is in two's complement, with the highest byte first.
func Append(out, integer []byte, scale int) ([]byte, error) {
	if len(integer) > maxSize || scale > maxSize || scale < -maxSize {
		return out, errors.New("a decimal is too large")
	}
	negative := len(integer) > 0 && integer[0] >= 0x80
	digits := make([]byte, 0, 24)
	if len(integer) <= 8 && !negative {
		var n uint64
		for _, b := range integer {
			n = n<<8 | uint64(b)
		}
		digits = strconv.AppendUint(digits, n, 10)
	} else {
		n := new(big.Int).SetBytes(integer)
		if negative {
			n.Sub(new(big.Int).Lsh(big.NewInt(1), uint(8*len(integer))), n)
			out = append(out, '-')
		}
		digits = append(digits, n.String()...)
	}
	switch whole := len(digits) - scale; {
	case scale <= 0 && digits[0] == '0':
		return append(out, '0'), nil
	case scale <= 0:
		return appendZeros(append(out, digits...), -scale), nil
	case whole <= 0:
		return append(appendZeros(append(out, "0."...), -whole), digits...), nil
	default:
		return append(append(append(out, digits[:whole]...), '.'), digits[whole:]...), nil
	}
}

func appendZeros(out []byte, count int) []byte {
	for range count {
		out = append(out, '0')
	}
	return out
}
