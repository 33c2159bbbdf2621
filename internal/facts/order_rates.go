package facts

import (
	"cmp"
	"slices"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// AppliedRate is the rate at which a currency counts for an order's lines of one time.
type AppliedRate struct {
	Currency string
	At       int64 // Unix nanoseconds
	Rate     ranking.Rate
}

func (a AppliedRate) compare(b AppliedRate) int {
	return cmp.Or(cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.At, b.At))
}

// RateOf returns a currency's rate at a time. It has none if it is the shop's own.
type RateOf func(currency string, at int64) (rate ranking.Rate, found bool)

// Rates returns the rates at which the order counts.
func (o *Order) Rates() []AppliedRate { return o.rates }

// SetRates makes the order count at the present rates. A refund counts at the rate of the sale that it takes from.
func (o *Order) SetRates(rateOf RateOf) {
	o.rates = nil
	need := func(currency string, at int64) {
		if currency == "" {
			return
		}
		if rate, found := rateOf(currency, at); found {
			o.rates = append(o.rates, AppliedRate{currency, at, rate})
		}
	}
	lines := o.currentLines()
	taken, _ := o.takenBack(lines)
	for _, l := range lines {
		need(l.currency, l.at)
		if back, found := taken[l.product]; found {
			for _, r := range slices.Concat(back.refunded, back.cancelled) {
				need(r.currency, l.at)
			}
		}
	}
	slices.SortFunc(o.rates, AppliedRate.compare)
	o.rates = slices.Compact(o.rates)
}

func (o *Order) rate(currency string, at int64) ranking.Rate {
	if i, found := slices.BinarySearchFunc(o.rates, AppliedRate{Currency: currency, At: at}, AppliedRate.compare); found {
		return o.rates[i].Rate
	}
	return ranking.Parity
}
