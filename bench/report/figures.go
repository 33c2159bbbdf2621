package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Quantile returns the least value that a share of the values do not exceed.
func Quantile[T ~int64 | ~float64](values []T, share float64) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[max(0, int(math.Ceil(share*float64(len(values))))-1)]
}

// Median returns the middle value, or the mean of the middle two.
func Median[T ~int64 | ~float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Spread spells the median of some values, and their range.
func Spread[T ~int64 | ~float64](values []T, spell func(T) string) string {
	if len(values) == 1 {
		return spell(values[0])
	}
	return fmt.Sprintf("%s (%s to %s)", spell(Median(values)), spell(slices.Min(values)), spell(slices.Max(values)))
}

var english = message.NewPrinter(language.English)

// Count spells a whole number with commas.
func Count(n int) string { return english.Sprint(n) }

// Number spells a figure with three significant digits.
func Number(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64) // it was just formatted
	if rounded >= 1000 {
		return Count(int(rounded))
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// Rate spells a number for each second.
func Rate(perSecond float64) string { return Number(perSecond) + "/s" }

// Ratio spells a factor.
func Ratio(factor float64) string { return Number(factor) + "x" }

// Duration spells a time in seconds or milliseconds.
func Duration(d time.Duration) string {
	if d >= time.Second {
		return Number(d.Seconds()) + " s"
	}
	return Number(d.Seconds()*1000) + " ms"
}

// Megabytes spells a size.
func Megabytes(bytes int64) string { return Count(int(bytes/1e6)) + " MB" }
