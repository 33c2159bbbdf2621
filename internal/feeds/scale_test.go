package feeds

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

func TestCoarseValuesKeepTheOrderAndFitEveryIndex(t *testing.T) {
	halfLives := rapid.Map(rapid.Float64Range(0.5, 3650), func(days float64) ranking.HalfLife { return ranking.HalfLife(days) })
	doublings := rapid.Float64Range(-760, 80) // from the least weight after a year of half days, to more than any shop sells
	rapid.Check(t, func(t *rapid.T) {
		const start ranking.Day = 20_000
		first, day := scale{}.with(halfLives.Draw(t, "first half-life"), start), start+ranking.Day(rapid.IntRange(0, 100*365).Draw(t, "days"))
		s := first.with(halfLives.Draw(t, "half-life"), day)
		less := math.Exp2(doublings.Draw(t, "doublings"))
		low, high := s.value(less, day), s.value(less*rapid.Float64Range(1, 1000).Draw(t, "factor"), day)
		switch {
		case low <= 1 || high < low || high >= 1<<24 || high != math.Floor(high):
			t.Errorf("got %v and, for more points, %v", low, high)
		case s.value(less*1.06, day) == low:
			t.Errorf("6%% more points tie")
		case s.value(less, day) != first.value(less, day):
			t.Errorf("a new half-life has moved the scale")
		}
	})
}
