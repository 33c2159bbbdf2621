package ranking

import (
	"fmt"
	"time"
	_ "time/tzdata" // the container image has no zone files
)

const secondsPerDay = 24 * 60 * 60

// Day is a date in shop time, counted from 1970-01-01.
type Day int32

// Date returns the day that a clock in t's own zone shows.
func Date(t time.Time) Day {
	_, offset := t.Zone()
	return Day((t.Unix() + int64(offset)) / secondsPerDay)
}

// ParseDay reads 2026-04-15 or 20260415.
func ParseDay(text string) (Day, error) {
	layout := time.DateOnly
	if len(text) == len("20060102") {
		layout = "20060102"
	}
	t, err := time.Parse(layout, text)
	if err != nil || t.Year() < 2000 {
		return 0, fmt.Errorf("must be a date from 2000 on, as 2026-04-15 or 20260415, not %q", text)
	}
	return Date(t), nil
}

// Time returns the day's midnight in UTC, for formatting and date columns.
func (d Day) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// MarshalText formats the day as 2026-04-15.
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what ParseDay reads.
func (d *Day) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDay(string(text))
	return err
}

// Hour is a clock hour in shop time, named by the Unix second at which it starts.
type Hour int64

// HoursKept is how far back hourly boards reach.
const HoursKept = 7 * 24 * time.Hour

// Calendar places instants in the shop's days and hours.
type Calendar struct{ Zone *time.Location }

// NewCalendar returns the calendar of an IANA time zone.
func NewCalendar(zone string) (Calendar, error) {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "" || zone == "Local" {
		return Calendar{}, fmt.Errorf("%q is not an IANA time zone such as Europe/London or UTC", zone)
	}
	return Calendar{location}, nil
}

// Day returns the shop day of t.
func (c Calendar) Day(t time.Time) Day { return Date(t.In(c.Zone)) }

// Hour returns the clock hour of t. The two passes of a repeated hour are two hours.
func (c Calendar) Hour(t time.Time) Hour {
	t = t.In(c.Zone)
	_, offset := t.Zone()
	start := t.Unix() - (t.Unix()+int64(offset))%3600
	// Where clocks move by half an hour, the change itself starts an hour. The offsets
	// are compared because ZoneBounds also reports bounds at which nothing changes.
	if changed, _ := t.ZoneBounds(); changed.Unix() > start {
		if _, before := changed.Add(-time.Second).Zone(); before != offset {
			return Hour(changed.Unix())
		}
	}
	return Hour(start)
}

// Start returns the first instant of h, in shop time.
func (c Calendar) Start(h Hour) time.Time { return time.Unix(int64(h), 0).In(c.Zone) }

// HourBefore returns the hour that ends when h starts.
func (c Calendar) HourBefore(h Hour) Hour { return c.Hour(c.Start(h - 1)) }

// Instant returns the instant at which the shop's clocks show clock, which is given as
// if in UTC. A repeated time is its first pass; a skipped one moves past the gap.
// time.Date promises neither.
func (c Calendar) Instant(clock time.Time) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, offset := t.In(c.Zone).Zone()
		return time.Duration(offset) * time.Second
	}
	before := offsetAt(clock.Add(-24 * time.Hour))
	first := clock.Add(-before)
	if actual := offsetAt(first); actual != before && offsetAt(clock.Add(-actual)) == actual {
		return clock.Add(-actual)
	}
	return first
}

// At returns the instant at which the shop's clocks show the given time of day on d.
func (c Calendar) At(d Day, clock time.Duration) time.Time { return c.Instant(d.Time().Add(clock)) }
