package ranking

import (
	"slices"
	"strings"
	"testing"
)

func TestAFormulaValuesEachSignalInEachWindow(t *testing.T) {
	const today = Day(20_000)
	signals := append(slices.Clone(BuiltInSignals[:3]), Signal{Name: "share", Number: 1}, Signal{Name: "unweighted", Number: 2})
	weights := signals.Weights(Weights{"share": One / 2})
	// Today's counts are worth 1 + 0.4 + 2.1 + 0.02 + 2 points, and those of any other time 10 + 5.
	countsOf := func(f Formula) (counts []Counts) {
		for _, term := range f.Terms {
			bySignal := map[SignalNumber]Counts{0: {Views: 100}, 1: {Views: 10}, 2: {Views: 99}}
			if term.Window.Last == int64(today) {
				bySignal = map[SignalNumber]Counts{0: {Views: 10, Likes: 2, Orders: 3, Logs: 2e6, Units: 7, Revenue: Wide(99_5000)}, 1: {Views: 4}, 2: {Views: 99}}
			}
			counts = append(counts, bySignal[term.Signal])
		}
		return counts
	}
	for _, c := range []struct {
		when  Timeframe
		by    Measure
		want  string
		terms int // that are worth anything
	}{
		{Weekly.On(today), ByScore, "5.52", 3},
		{Daily.On(today), ByScore, "7.02", 6},
		{Timeframe{Period: Trending, Hour: Hour(today)}, ByScore, "-0.3792", 6},
		{Daily.On(today), ByOrders, "3", 2},
		{Daily.On(today), ByUnits, "7", 2},
		{Daily.On(today), ByRevenue, "99.5", 2},
	} {
		f := NewFormula(c.when, c.by, "", signals, weights)
		short := f.Weighted()
		if got := f.Value(countsOf(f)); Show(got) != c.want || short.Value(countsOf(short)) != got || len(short.Terms) != c.terms || f.OwnCounts(2, countsOf(f)).Views != 99 {
			t.Errorf("%s by %s: got %s from %+v", c.when.Period, c.by, Show(got), f)
		}
	}
}

func TestRatesAreReadToTwelveDecimals(t *testing.T) {
	for text, want := range map[string]string{"0.85": "0.85", ".5": "0.5", "5e-5": "0.00005", "1000000": "1000000", "0.0000000000015": "0.000000000002"} {
		if rate, err := ParseRate(text); err != nil || rate.String() != want {
			t.Errorf("%s: got %s, %v", text, rate, err)
		}
	}
	for _, text := range []string{"", "0", "-1", "1,5", "1/2", "0x10", "NaN", "1e-13", "1000000.1", "1e999999999"} {
		if rate, err := ParseRate(text); err == nil {
			t.Errorf("%q was read as %s", text, rate)
		}
	}
}

func TestANewSignalNeedsANameAndAnEventTypeOfItsOwn(t *testing.T) {
	for given, want := range map[string]string{
		"cart NEW": "already counts", "new PRODUCT_CARTED": "already counts", "Share NEW": "lower-case", "carry-over NEW": "a weight or a column", "units NEW": "a weight or a column",
	} {
		name, eventType, _ := strings.Cut(given, " ")
		if err := BuiltInSignals.CheckNew(name, eventType); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", given, err, want)
		}
	}
	own := slices.Repeat(Signals{{Own: true}}, MaxOwnSignals)
	if own[1:].CheckNew("new", "NEW") != nil || own.CheckNew("new", "NEW") == nil {
		t.Errorf("a shop must have room for exactly %d", MaxOwnSignals)
	}
}
