package report

import (
	"slices"
	"time"
)

var sideBySide = &Table{
	"Side by side: medians, with the range of the runs",
	[]string{"work", "shelfrank", "baseline", "its figure", "ratio", "target", "met"},
}

// NoTarget marks a row that is only for information.
const NoTarget = 0

// Rates adds a row that compares rates run by run. The target is the least ratio of ours to theirs.
func (r *Report) Rates(work string, ours []float64, baseline string, theirs []float64, target float64) {
	r.compare(work, Spread(ours, Rate), baseline, Spread(theirs, Rate), Ratios(ours, theirs), target)
}

// Times is Rates for times. Its ratio, too, says how many times faster ours is.
func (r *Report) Times(work string, ours []time.Duration, baseline string, theirs []time.Duration, target float64) {
	r.compare(work, Spread(ours, Duration), baseline, Spread(theirs, Duration), Ratios(theirs, ours), target)
}

// Ratios divides the figures of each run.
func Ratios[T ~int64 | ~float64](over, under []T) []float64 {
	ratios := make([]float64, len(over))
	for i := range over {
		ratios[i] = float64(over[i]) / float64(under[i])
	}
	return ratios
}

func (r *Report) compare(work, ours, baseline, theirs string, ratios []float64, target float64) {
	var goal, met string
	if target != NoTarget {
		goal, met = Ratio(target), verdict(Median(ratios) >= target, slices.Min(ratios) >= target)
	}
	r.Add(sideBySide, work, ours, baseline, theirs, Spread(ratios, Ratio), goal, met)
}

// Slowdown adds a row for times that may be at most some multiple of others.
func (r *Report) Slowdown(work string, ours []time.Duration, baseline string, theirs []time.Duration, most float64) {
	ratios := Ratios(ours, theirs)
	r.Add(sideBySide, work, Spread(ours, Duration), baseline, Spread(theirs, Duration), Spread(ratios, Ratio)+" as long",
		"at most "+Ratio(most), verdict(Median(ratios) <= most, slices.Max(ratios) <= most))
}

// AtMost adds a row for a figure that must not pass a limit.
func (r *Report) AtMost(work string, ours []float64, limit float64, format func(float64) string) {
	r.Add(sideBySide, work, Spread(ours, format), "", "", "", "at most "+format(limit), verdict(Median(ours) <= limit, slices.Max(ours) <= limit))
}

// Limit is AtMost for times.
func (r *Report) Limit(work string, ours []time.Duration, limit time.Duration) {
	nanoseconds := make([]float64, len(ours))
	for i, took := range ours {
		nanoseconds[i] = float64(took)
	}
	r.AtMost(work, nanoseconds, float64(limit), func(n float64) string { return Duration(time.Duration(n)) })
}

// Figure adds a row that has neither a baseline nor a target.
func (r *Report) Figure(work, ours string) { r.Add(sideBySide, work, ours, "", "", "", "", "") }

// Skipped adds a row for work that could not be measured.
func (r *Report) Skipped(work, reason string) { r.Figure(work, "not run: "+reason) }

func verdict(median, always bool) string {
	switch {
	case always:
		return "yes"
	case median:
		return "yes, but not in every run"
	}
	return "**no**"
}
