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

// Limit adds a row for a time that must stay under a limit.
func (r *Report) Limit(work string, ours []time.Duration, limit time.Duration) {
	var goal, met string
	if limit != NoTarget {
		goal, met = "under "+Duration(limit), verdict(Median(ours) < limit, slices.Max(ours) < limit)
	}
	r.Add(sideBySide, work, Spread(ours, Duration), "", "", "", goal, met)
}

// Skipped adds a row for work that could not be measured.
func (r *Report) Skipped(work, reason string) {
	r.Add(sideBySide, work, "not run: "+reason, "", "", "", "", "")
}

func verdict(median, always bool) string {
	switch {
	case always:
		return "yes"
	case median:
		return "yes, but not in every run"
	}
	return "**no**"
}
