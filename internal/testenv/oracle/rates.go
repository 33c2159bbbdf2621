package oracle

import (
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"
)

// Currency is the shop's own.
const Currency = "GBP"

// Rates say what one unit of a currency is worth in the shop's: decimal text, by currency and then by its first date.
type Rates map[string]map[string]string

// foreign spells the shop's currency as "".
func foreign(currency string) string { return strings.TrimPrefix(currency, Currency) }

// rate returns the rate of the day of at. The first rate also serves the days before it.
func (s *Shop) rate(currency string, at time.Time) *big.Rat {
	if foreign(currency) == "" {
		return whole(1)
	}
	dates := slices.Sorted(maps.Keys(s.rates[currency]))
	inForce := dates[0]
	for _, date := range dates {
		if date <= s.Date(at) {
			inForce = date
		}
	}
	return number(s.rates[currency][inForce])
}
