package ranking

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Weights turn counts into points. They hold one for each signal, by its name, and the two below. They are never changed in place.
type Weights map[string]Decimal

// The weights that are not those of a signal.
const (
	AmountWeight    = "amount"    // of the logarithm of an order's amount
	CarryOverWeight = "carryOver" // the share of the previous day's points in a daily score
)

const maxWeight = 1000 * One

// Weights returns a weight for each signal: the one in set, or else its default.
func (signals Signals) Weights(set Weights) Weights {
	w := Weights{AmountWeight: 100, CarryOverWeight: 1000}
	for _, s := range signals {
		w[s.Name] = s.DefaultWeight
	}
	for name := range w {
		if weight, isSet := set[name]; isSet {
			w[name] = weight
		}
	}
	return w
}

// With returns w changed as in "view=0.2,carryOver=0".
func (w Weights) With(changes string) (Weights, error) {
	changed, names := maps.Clone(w), w.Names()
	for change := range strings.SplitSeq(changes, ",") {
		given, text, _ := strings.Cut(strings.TrimSpace(change), "=")
		at := slices.IndexFunc(names, func(name string) bool { return normalName(name) == normalName(given) })
		if at < 0 {
			return w, fmt.Errorf("%q is no weight: use one of %s, as in view=0.2", given, strings.Join(names, ", "))
		}
		limit := maxWeight
		if names[at] == CarryOverWeight {
			limit = One
		}
		value, exact, err := ParseDecimal(text)
		if err != nil || !exact || value < 0 || value > limit {
			return w, fmt.Errorf("%s must be a number from 0 to %s with at most four decimals, not %q", given, limit, text)
		}
		changed[names[at]] = value
	}
	return changed, nil
}

// Names returns the names of the weights: those of the core signals, the other two, and then the rest.
func (w Weights) Names() []string {
	place := func(name string) int {
		if at := slices.IndexFunc(BuiltInSignals, func(s Signal) bool { return s.Core && s.Name == name }); at >= 0 {
			return at
		} else if name == AmountWeight || name == CarryOverWeight {
			return len(BuiltInSignals)
		}
		return len(BuiltInSignals) + 1
	}
	return slices.SortedFunc(maps.Keys(w), func(a, b string) int { return cmp.Or(place(a)-place(b), strings.Compare(a, b)) })
}

func (w Weights) String() string {
	pairs := w.Names()
	for i, name := range pairs {
		pairs[i] = name + "=" + w[name].String()
	}
	return strings.Join(pairs, ",")
}
