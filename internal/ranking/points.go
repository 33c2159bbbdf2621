package ranking

import (
	"fmt"
	"math"
	"strings"
)

// Counts is what a product gathered in some span of time. Every field adds up
// exactly, so a week is the sum of its days and weights can change afterwards.
type Counts struct {
	Views, Likes, Orders int64
	Logs                 int64 // the sum of AmountLog over the orders
	Units                int64
	Revenue              Int128 // in ten-thousandths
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

// Weights turn counts into points.
type Weights struct {
	View      Decimal `json:"view"`
	Like      Decimal `json:"like"`
	Order     Decimal `json:"order"`
	Amount    Decimal `json:"amount"`
	CarryOver Decimal `json:"carryOver"` // the share of the previous day's points in a daily score
}

// DefaultWeights are those of a new ledger.
var DefaultWeights = Weights{View: 1000, Like: 2000, Order: 7000, Amount: 100, CarryOver: 1000}

const maxWeight = 1000 * One

// With returns w changed as in "view=0.2,carryOver=0".
func (w Weights) With(changes string) (Weights, error) {
	fields := map[string]*Decimal{"view": &w.View, "like": &w.Like, "order": &w.Order, "amount": &w.Amount, "carryover": &w.CarryOver}
	for change := range strings.SplitSeq(changes, ",") {
		name, text, _ := strings.Cut(strings.TrimSpace(change), "=")
		field, known := fields[strings.ToLower(strings.ReplaceAll(name, "-", ""))]
		if !known {
			return w, fmt.Errorf("%q is no weight: use view, like, order, amount or carryOver, as in view=0.2", name)
		}
		limit := maxWeight
		if field == &w.CarryOver {
			limit = One
		}
		value, exact, err := ParseDecimal(text)
		if err != nil || !exact || value < 0 || value > limit {
			return w, fmt.Errorf("%s must be a number from 0 to %s with at most four decimals, not %q", name, limit, text)
		}
		*field = value
	}
	return w, nil
}

func (w Weights) String() string {
	return fmt.Sprintf("view=%s,like=%s,order=%s,amount=%s,carryOver=%s", w.View, w.Like, w.Order, w.Amount, w.CarryOver)
}

// Value is what a board is ordered by, in hundred-millionths.
type Value = Int128

// Show spells a value as users see it, with at most four decimals.
func Show(v Value) string { return v.Div(1e4).Decimal(4) }

// point is one point in the exact unit of Weights.points.
const point = 1e10

func (w Weights) points(c Counts) Int128 {
	counted := Wide(c.Views).Mul(int64(w.View)).Add(Wide(c.Likes).Mul(int64(w.Like))).Add(Wide(c.Orders).Mul(int64(w.Order)))
	return counted.Mul(1e6).Add(Wide(c.Logs).Mul(int64(w.Amount)))
}

// Points is the score of c alone.
func (w Weights) Points(c Counts) Value { return w.points(c).Div(100) }

// Score is the points of own plus the carry-over share of the points of before, rounded once.
func (w Weights) Score(own, before Counts) Value {
	return w.points(own).Mul(int64(One)).Add(w.points(before).Mul(int64(w.CarryOver))).Div(1e6)
}

// Trend is (recent - earlier) / (earlier + 10) in points, and 0 below one recent point.
func (w Weights) Trend(recent, earlier Counts) Value {
	now, then := w.points(recent), w.points(earlier)
	if now.Compare(Wide(point)) < 0 {
		return Value{}
	}
	growth, base := now.Add(then.Neg()).Mul(1e8), then.Add(Wide(10*point))
	for {
		if divisor, fits := base.Int64(); fits {
			return growth.Div(max(divisor, 1))
		}
		growth, base = growth.Div(10), base.Div(10) // past 9 x 10^8 points, 18 digits have to do
	}
}
