package ranking

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strings"
	"testing"
)

func (a Int128) big() *big.Int {
	n := new(big.Int).Lsh(big.NewInt(a.Hi), 64)
	return n.Add(n, new(big.Int).SetUint64(a.Lo))
}

// rounded formats n, rounded half away from zero, without trailing zeros.
func rounded(n *big.Rat, decimals int) string {
	text := n.FloatString(decimals)
	if decimals > 0 {
		text = strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	if text == "-0" {
		return "0"
	}
	return text
}

func FuzzInt128AgreesWithBigInt(f *testing.F) {
	for _, hi := range []int64{0, -1, 1, 12345, -1 << 40, 1 << 60} {
		for _, lo := range []uint64{0, 5, 1 << 63, math.MaxUint64} {
			for _, n := range []int64{1, 2, 10, 1e10, math.MaxInt64} {
				f.Add(hi, lo, ^hi, lo+1, n)
			}
		}
	}
	f.Fuzz(func(t *testing.T, aHi int64, aLo uint64, bHi int64, bLo uint64, n int64) {
		a, b := Int128{aHi >> 1, aLo}, Int128{bHi >> 1, bLo}
		n = max(n&math.MaxInt64, 1)
		check := func(what string, got, want any) {
			if got != want {
				t.Errorf("%s of %s, %s and %d: got %v, want %v", what, a, b, n, got, want)
			}
		}
		check("sum", a.Add(b).String(), new(big.Int).Add(a.big(), b.big()).String())
		check("negation", a.Neg().String(), new(big.Int).Neg(a.big()).String())
		check("order", a.Compare(b), a.big().Cmp(b.big()))
		check("sign", a.Positive(), a.big().Sign() > 0)
		check("quotient", a.Div(n).String(), rounded(new(big.Rat).SetFrac(a.big(), big.NewInt(n)), 0))
		check("decimal", a.Decimal(4), rounded(new(big.Rat).SetFrac(a.big(), big.NewInt(1e4)), 4))
		_, fits := a.Int64()
		check("fit", fits, a.big().IsInt64())
		if product := new(big.Int).Mul(a.big(), big.NewInt(n)); product.BitLen() < 128 {
			check("product", a.Mul(n).String(), product.String())
		}
	})
}

func FuzzParseDecimalAgreesWithBigRat(f *testing.F) {
	for _, seed := range []string{
		"30000", "30000.0", "1.0E7", "19.99", "+3", ".5", "5.", "0.00005", "-0.00005", "0.000049", "5e-5", "5e-6", "0e999", "1e999", "1e-999", "007",
		"1000000000000", "1000000000000.00004", "1000000000000.00005", "-1000000000001", "99999999999999999999999", "0.99995",
		"", ".", "-", "e5", "1e", "1e1.5", "1,5", "1 000", "0x10", "NaN", "Inf", "--1", "-+1", "1.2.3", "１",
	} {
		f.Add(seed)
	}
	number, longExponent := regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`), regexp.MustCompile(`[eE][-+]?\d{5}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, exact, err := ParseDecimal(text)
		if longExponent.MatchString(text) {
			return // too slow for math/big
		}
		if !number.MatchString(text) {
			if !errors.Is(err, ErrNotNumber) {
				t.Errorf("%q: got %s, %v", text, got, err)
			}
			return
		}
		given, _ := new(big.Rat).SetString(text)
		want, _ := new(big.Rat).SetString(rounded(given, 4))
		if new(big.Rat).Abs(want).Cmp(big.NewRat(1e12, 1)) > 0 {
			if !errors.Is(err, ErrTooLarge) {
				t.Errorf("%q: got %s, %v", text, got, err)
			}
		} else if err != nil || got.String() != rounded(given, 4) || exact != (given.Cmp(want) == 0) {
			t.Errorf("%q: got %s, exact %t, %v", text, got, exact, err)
		}
	})
}

var defaultWeights = BuiltInSignals[:4].Weights(nil)

func TestWeightsAreChangedByName(t *testing.T) {
	got, err := defaultWeights.With("view=0, ORDER=1000,carry-over=1,amount=0.0001")
	if want := "view=0,like=0.2,order=1000,amount=0.0001,carryOver=1,cart=0"; err != nil || got.String() != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	for changes, named := range map[string]string{
		"views=1": "views", "view": "view", "view=-1": "view", "like=0.00001": "like", "order=1000.0001": "order", "carryOver=1.0001": "carryOver", "view=1,": "no weight",
	} {
		if _, err := defaultWeights.With(changes); err == nil || !strings.Contains(err.Error(), named) {
			t.Errorf("%s: got %v, want an error about %s", changes, err, named)
		}
	}
}

// coreValue is a score from the views, likes and orders of a period and of the one before.
func coreValue(period Period, w Weights, own, earlier Counts) Value {
	return NewFormula(Timeframe{Period: period}, ByScore, "", BuiltInSignals[:3], w).VariantsApart().Value([]Counts{own, earlier})
}

func TestAScoreIsRoundedOnceToEightDecimals(t *testing.T) {
	// Each part alone is a quarter of the last place, and would round to nothing.
	w := Weights{AmountWeight: 1, CarryOverWeight: One}
	if got := coreValue(Daily, w, Counts{Logs: 25}, Counts{Logs: 25}); got != Wide(1) {
		t.Errorf("got %s hundred-millionths, want 1", got)
	}
}

func TestTrendIsExact(t *testing.T) {
	for _, c := range []struct {
		weights         Weights
		recent, earlier Counts
		want            string
	}{
		{defaultWeights, Counts{Views: 9}, Counts{}, "0"},
		{defaultWeights, Counts{Views: 10}, Counts{}, "0.1"},
		{defaultWeights, Counts{Views: 10}, Counts{Views: 20}, "-0.08333333"},
		{Weights{"view": One, AmountWeight: 1}, Counts{Views: 1e7}, Counts{Logs: 49}, "999999.99951"},
		{Weights{"view": maxWeight}, Counts{Views: 3e9}, Counts{Views: 1e9}, "2"},
	} {
		if got := coreValue(Trending, c.weights, c.recent, c.earlier).Decimal(8); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
