package ranking

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Period is the kind of time span that a board covers.
type Period string

// The periods.
const (
	Hourly     Period = "HOURLY"
	Daily      Period = "DAILY"
	Weekly     Period = "WEEKLY"
	Monthly    Period = "MONTHLY"
	Last30Days Period = "LAST_30_DAYS"
	Custom     Period = "CUSTOM"   // any span of days
	Trending   Period = "TRENDING" // the last 24 hours against the 24 before
	// OfList is the period that a list reports. It has no row in Periods.
	OfList Period = "LIST"
)

// PeriodRule is all in which one period differs from another.
type PeriodRule struct {
	Period Period
	Grain  Grain
	// Length is the number of days or hours, which end with the board's own. It is 0 for a calendar month and a custom span.
	Length int
	// Earlier is the part that the period before plays in a score. Own stands for none.
	Earlier Part
	// Live boards are kept in Redis while they are recent.
	Live bool
	// NightlyAt is the time of day at which a published period's board for the day before is built. It is 0 for the others.
	NightlyAt time.Duration
	// History is how many boards a product's history reads at most.
	History int
}

// Periods is the table of periods.
var Periods = []PeriodRule{
	{Period: Hourly, Grain: Hours, Length: 1, Live: true, History: 24},
	{Period: Daily, Grain: Days, Length: 1, Earlier: CarriedOver, Live: true, History: 14},
	{Period: Weekly, Grain: Days, Length: 7, NightlyAt: 3*time.Hour + 10*time.Minute, History: 8},
	{Period: Monthly, Grain: Days, NightlyAt: 3*time.Hour + 20*time.Minute, History: 6},
	{Period: Last30Days, Grain: Days, Length: 30, History: 6},
	{Period: Trending, Grain: Hours, Length: 24, Earlier: Baseline, History: 6},
	{Period: Custom, Grain: Days, History: 8},
}

// Rule returns p's row of the table, or the zero rule.
func (p Period) Rule() PeriodRule {
	if at := slices.IndexFunc(Periods, func(rule PeriodRule) bool { return rule.Period == p }); at >= 0 {
		return Periods[at]
	}
	return PeriodRule{}
}

// Published reports whether the period's boards are built by a workflow and stored.
func (rule PeriodRule) Published() bool { return rule.NightlyAt > 0 }

// PublishedPeriods returns the periods whose rule is Published.
func PublishedPeriods() (periods []Period) {
	for _, rule := range Periods {
		if rule.Published() {
			periods = append(periods, rule.Period)
		}
	}
	return periods
}

// MaxSpanDays is the length of the longest custom span.
const MaxSpanDays = 366

// ParsePeriod reads, in any case, a period that has a name of its own.
func ParsePeriod(text string) (Period, error) {
	if p := Period(strings.ToUpper(text)); p.Rule().Grain != "" && p != Custom {
		return p, nil
	}
	return "", fmt.Errorf("must be DAILY, WEEKLY, MONTHLY, LAST_30_DAYS, HOURLY or TRENDING, not %q", text)
}

// Span is a run of days, both ends included.
type Span struct{ First, Last Day }

// Days returns the length of s.
func (s Span) Days() int { return int(s.Last-s.First) + 1 }

// Span returns the days that the period's board for date covers.
func (p Period) Span(date Day) Span {
	if p == Monthly {
		first := date - Day(date.Time().Day()-1)
		return Span{first, Date(first.Time().AddDate(0, 1, -1))}
	}
	return Span{date - Day(max(p.Rule().Length-1, 0)), date}
}
