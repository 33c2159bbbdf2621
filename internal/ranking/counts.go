package ranking

import "math"

// Counts is what a product gathered in one series and some span of time. Every field adds up
// exactly, so a week is the sum of its days and weights can change afterwards.
// A signal with a series of its own is counted in Views.
type Counts struct {
	Views, Likes, Orders int64
	Logs                 int64 // the sum of AmountLog over the orders
	Units                int64
	Revenue              Int128 // in ten-thousandths
}

// Counter is one field of Counts.
type Counter uint8

// The counters.
const (
	Views Counter = iota
	Likes
	Orders
	Logs
	Units
	Revenue
	counterCount
)

// Of returns one of the counters before Revenue, which is too wide.
func (c Counts) Of(counter Counter) int64 {
	return [...]int64{Views: c.Views, Likes: c.Likes, Orders: c.Orders, Logs: c.Logs, Units: c.Units}[counter]
}

// Add returns c + d.
func (c Counts) Add(d Counts) Counts {
	return Counts{c.Views + d.Views, c.Likes + d.Likes, c.Orders + d.Orders, c.Logs + d.Logs, c.Units + d.Units, c.Revenue.Add(d.Revenue)}
}

// Neg returns the counts that withdraw c.
func (c Counts) Neg() Counts {
	return Counts{-c.Views, -c.Likes, -c.Orders, -c.Logs, -c.Units, c.Revenue.Neg()}
}

// AmountLog is log10(max(amount, 0) + 1) in millionths, for an amount in ten-thousandths.
func AmountLog(amount Int128) int64 {
	if !amount.Positive() {
		return 0
	}
	return int64(math.Round(math.Log10(amount.Float()/float64(One)+1) * 1e6))
}
