package ranking

import (
	"time"
)

// Timeframe is the time that one board covers.
type Timeframe struct {
	Period Period
	Span   Span // for a period of days
	Hour   Hour // the last of a period of hours
}

// At returns the period's timeframe that an instant falls in, or that ends with its day or hour.
func (p Period) At(c Calendar, t time.Time) Timeframe {
	if p.Rule().Grain == Hours {
		return Timeframe{Period: p, Hour: c.Hour(t)}
	}
	return p.On(c.Day(t))
}

// On returns the timeframe of a period of days for a date.
func (p Period) On(date Day) Timeframe { return Timeframe{Period: p, Span: p.Span(date)} }

const hourSeconds = 60 * 60

// Windows returns the timeframe's own window, and one as long just before it.
func (t Timeframe) Windows() (own, before Window) {
	rule := t.Period.Rule()
	own, length := t.Span.Window(), int64(t.Span.Days())
	if rule.Grain == Hours {
		own, length = HourBucket(t.Hour).Window(), int64(rule.Length)*hourSeconds
		if rule.Length > 1 {
			own.First -= length - hourSeconds/4 // every zone's hours start on a quarter
		}
	}
	return own, Window{own.Grain, own.First - length, own.Last - length}
}

// Before returns the timeframe one period earlier.
func (t Timeframe) Before(c Calendar) Timeframe {
	switch rule := t.Period.Rule(); {
	case t.Period == Hourly:
		t.Hour = c.HourBefore(t.Hour)
	case rule.Grain == Hours:
		t.Hour -= Hour(rule.Length * hourSeconds)
	case t.Period == Custom:
		t.Span = Span{t.Span.First - Day(t.Span.Days()), t.Span.First - 1}
	default:
		t.Span = t.Period.Span(t.Span.First - 1)
	}
	return t
}

// NeedsDroppedHours reports whether t counts an hour that is no longer kept.
func (t Timeframe) NeedsDroppedHours(c Calendar, now time.Time) bool {
	oldest, before := t.Windows()
	if t.Period.Rule().Earlier != Own {
		oldest = before
	}
	return oldest.Grain == Hours && oldest.First < int64(c.Hour(now.Add(-HoursKept)))
}
