package ranking

import (
	"fmt"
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
)

// MaxSpanDays is the length of the longest custom span.
const MaxSpanDays = 366

// ParsePeriod reads, in any case, a period that has a name of its own.
func ParsePeriod(text string) (Period, error) {
	switch p := Period(strings.ToUpper(text)); p {
	case Hourly, Daily, Weekly, Monthly, Last30Days, Trending:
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
	switch p {
	case Weekly:
		return Span{date - 6, date}
	case Last30Days:
		return Span{date - 29, date}
	case Monthly:
		first := date - Day(date.Time().Day()-1)
		return Span{first, Date(first.Time().AddDate(0, 1, -1))}
	default:
		return Span{date, date}
	}
}

// Before returns the span one period earlier than s.
func (p Period) Before(s Span) Span {
	if p == Monthly {
		return p.Span(s.First - 1)
	}
	return Span{s.First - Day(s.Days()), s.First - 1}
}

// NightlyAt is the time of day at which the period's board for the day before is built.
func (p Period) NightlyAt() time.Duration {
	if p == Monthly {
		return 3*time.Hour + 20*time.Minute
	}
	return 3*time.Hour + 10*time.Minute
}

// Edition names one published board: a week or a month, by its last day.
type Edition struct {
	Period Period `json:"period"`
	Last   Day    `json:"lastDay"`
}

// Edition returns the period's board for date.
func (p Period) Edition(date Day) Edition { return Edition{p, p.Span(date).Last} }

// Span returns the days that e covers.
func (e Edition) Span() Span { return e.Period.Span(e.Last) }

// Due returns the time of e's first nightly build.
func (e Edition) Due(c Calendar) time.Time {
	if e.Period == Monthly {
		return c.At(e.Span().First+1, e.Period.NightlyAt())
	}
	return c.At(e.Last+1, e.Period.NightlyAt())
}

func (e Edition) String() string {
	if e.Period == Monthly {
		return "month " + e.Last.Time().Format("2006-01")
	}
	return "week ending " + e.Last.String()
}
