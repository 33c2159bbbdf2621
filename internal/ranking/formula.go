package ranking

import (
	"cmp"
	"slices"
	"strings"
)

// Value is what a board is ordered by, in hundred-millionths.
type Value = Int128

// Show formats a value as users see it, with at most four decimals.
func Show(v Value) string { return v.Div(1e4).Decimal(4) }

const (
	// point is one point in the unit of Worth, in which weights, shares and logarithms all multiply exactly.
	point = 1e14
	// perValue is how many of that unit make the smallest step of a Value.
	perValue = 1e6
)

// Worth is what one of each counter adds to a value.
type Worth [counterCount]int64

func (w *Worth) times(c *Counts) Int128 {
	sum := Wide(c.Views).Mul(w[Views])
	if *c != (Counts{Views: c.Views}) {
		sum = sum.Add(Wide(c.Likes).Mul(w[Likes])).Add(Wide(c.Orders).Mul(w[Orders])).Add(Wide(c.Logs).Mul(w[Logs])).
			Add(Wide(c.Units).Mul(w[Units])).Add(c.Revenue.Mul(w[Revenue]))
	}
	return sum
}

// Value returns what c is worth by itself.
func (w Worth) Value(c Counts) Value { return w.times(&c).Div(perValue) }

// Rough is a Worth in floating point, in the unit of a Value.
type Rough [counterCount]float64

// Rough returns w in floating point.
func (w Worth) Rough() (rough Rough) {
	for counter, worth := range w {
		rough[counter] = float64(worth) / perValue
	}
	return rough
}

// Worth returns what a share of one signal's count is worth under some weights.
func (s Signal) Worth(w Weights, share Decimal) (worth Worth) {
	worth[s.Counter] = int64(w[s.Name]) * int64(share) * (point / int64(One) / int64(One))
	return worth
}

// AmountWorth returns what a share of the logarithms of orders' amounts is worth.
func (w Weights) AmountWorth(share Decimal) Worth {
	return Worth{Logs: int64(w[AmountWeight]) * int64(share)}
}

// Part is the role that a term plays in a formula.
type Part uint8

// The parts.
const (
	Own         Part = iota // the period itself
	CarriedOver             // a share of the period before, which is added
	Baseline                // the period before, against which growth is measured
)

// Term is one summand of a formula: the counts of one series of signals in one window, and what they are worth.
type Term struct {
	Signal SignalNumber
	Window Window
	Worth  Worth
	Part   Part
}

// Formula says how every product's value on one board follows from its counts. It is the sum of the
// terms, rounded once. With Baseline terms it is the growth of the other terms' sum over theirs.
type Formula struct {
	Segment Filter
	Terms   []Term
	// Apart ranks each id by its own counts. Otherwise those of variants go to their top parent.
	Apart bool
}

// NewFormula returns the formula of a board. It has a term for every signal, also for those that are worth nothing.
func NewFormula(when Timeframe, by Measure, segment Filter, signals Signals, w Weights) Formula {
	f := Formula{Segment: segment}
	add := func(part Part, window Window, share Decimal) {
		core := len(f.Terms)
		f.Terms = append(f.Terms, Term{CoreSignals, window, w.AmountWorth(share), part})
		for _, s := range signals {
			if s.Core {
				f.Terms[core].Worth[s.Counter] = s.Worth(w, share)[s.Counter]
			} else {
				f.Terms = append(f.Terms, Term{s.Number, window, s.Worth(w, share), part})
			}
		}
		f.Terms = append(f.Terms, Term{FamilyCorrection, window, f.Terms[core].Worth, part})
	}
	own, before := when.Windows()
	add(Own, own, One)
	switch earlier := when.Period.Rule().Earlier; {
	case by != ByScore:
		for i := range f.Terms {
			f.Terms[i].Worth = Worth{}
		}
		f.Terms[0].Worth, f.Terms[len(f.Terms)-1].Worth = salesWorth[by], salesWorth[by]
	case earlier == CarriedOver:
		add(CarriedOver, before, w[CarryOverWeight])
	case earlier == Baseline:
		add(Baseline, before, One)
	}
	return f
}

// Weighted returns f without the terms that are worth nothing. It gives the same values, from fewer counts.
func (f Formula) Weighted() Formula {
	f.Terms = slices.DeleteFunc(slices.Clone(f.Terms), func(t Term) bool { return t.Worth == Worth{} })
	return f
}

// VariantsApart returns f for a board that ranks each id by itself.
func (f Formula) VariantsApart() Formula {
	f.Terms, f.Apart = slices.DeleteFunc(slices.Clone(f.Terms), func(t Term) bool { return t.Signal == FamilyCorrection }), true
	return f
}

// IsGrowth reports whether f is a ratio, and not a plain sum.
func (f Formula) IsGrowth() bool { return len(f.Terms) > 0 && f.Terms[len(f.Terms)-1].Part == Baseline }

// Value returns a product's value, from its counts for each term.
func (f Formula) Value(counts []Counts) Value {
	sums := f.sums(counts)
	if f.IsGrowth() {
		return growth(sums[Own], sums[Baseline])
	}
	return sums[Own].Add(sums[CarriedOver]).Div(perValue)
}

// Points is Value for a plain sum, in points and not rounded.
func (f Formula) Points(counts []Counts) float64 { return f.sums(counts)[Own].Float() / point }

// PartValue returns what the terms of one part add up to.
func (f Formula) PartValue(part Part, counts []Counts) Value {
	return f.sums(counts)[part].Div(perValue)
}

func (f Formula) sums(counts []Counts) (sums [Baseline + 1]Int128) {
	for i := range f.Terms {
		t := &f.Terms[i]
		sums[t.Part] = sums[t.Part].Add(t.Worth.times(&counts[i]))
	}
	return sums
}

// OwnCounts returns a product's counts of one signal in the period itself.
func (f Formula) OwnCounts(signal SignalNumber, counts []Counts) (sum Counts) {
	for i, t := range f.Terms {
		if t.Part == Own && (t.Signal == signal || t.Signal == FamilyCorrection && signal == CoreSignals) {
			sum = sum.Add(counts[i])
		}
	}
	return sum
}

// growth is (recent - earlier) / (earlier + 10) in points, and 0 below one recent point.
func growth(recent, earlier Int128) Value {
	if recent.Compare(Wide(point)) < 0 {
		return Value{}
	}
	// Both are whole shares, so this division is exact.
	gain, base := recent.Add(earlier.Neg()).Div(int64(One)).Mul(1e8), earlier.Add(Wide(10*point)).Div(int64(One))
	for {
		if divisor, fits := base.Int64(); fits {
			return gain.Div(max(divisor, 1))
		}
		gain, base = gain.Div(10), base.Div(10) // past 9 x 10^8 points, 18 digits have to do
	}
}

// CompareIDs breaks ties: the shorter id first, then the lower bytes, so that
// numeric ids stand in numeric order.
func CompareIDs(a, b string) int {
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
