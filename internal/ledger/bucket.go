package ledger

import (
	"math"
	"time"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Grain is the length of a bucket.
type Grain string

// The grains.
const (
	Days  Grain = "day"
	Hours Grain = "hour"
)

// Bucket is one shop day or one clock hour. Every count is booked in one of each.
type Bucket struct {
	Grain Grain
	Slot  int64 // a ranking.Day or a ranking.Hour
}

// DayBucket returns the bucket of a day.
func DayBucket(d ranking.Day) Bucket { return Bucket{Days, int64(d)} }

// HourBucket returns the bucket of an hour.
func HourBucket(h ranking.Hour) Bucket { return Bucket{Hours, int64(h)} }

// Window is the buckets of one grain from First to Last, both included.
type Window struct {
	Grain       Grain
	First, Last int64
}

// All returns the window of every bucket of the grain.
func (g Grain) All() Window { return Window{g, 0, math.MaxInt64} }

// DayWindow returns the window of a span of days.
func DayWindow(s ranking.Span) Window { return Window{Days, int64(s.First), int64(s.Last)} }

// Window returns the window that holds only b.
func (b Bucket) Window() Window { return Window{b.Grain, b.Slot, b.Slot} }

// Hours are booked for a day longer than they are shown, and kept for a day longer than they are
// booked, so processes whose clocks differ never leave a shown hour incomplete.
const (
	hoursBooked = ranking.HoursKept + 24*time.Hour
	hoursStored = hoursBooked + 24*time.Hour
)

// place is where an instant is counted. Its hour is 0 when hours that old are not kept.
type place struct {
	hour ranking.Hour
	day  ranking.Day
}

// placer finds places. Looking up a time zone for every event would cost as much as reading it,
// so it remembers each quarter of an hour that lies in one place.
type placer struct {
	calendar   ranking.Calendar
	oldestHour ranking.Hour
	quarters   map[int64]place
}

func (l *Ledger) placer() placer {
	return placer{calendar: l.Calendar, oldestHour: ranking.Hour(time.Now().Add(-hoursBooked).Unix()), quarters: map[int64]place{}}
}

func (p *placer) place(unixNano int64) place {
	const quarter = int64(15 * time.Minute)
	start := unixNano - unixNano%quarter
	where, known := p.quarters[start]
	if !known {
		if where = p.lookUp(unixNano); p.lookUp(start) == where && p.lookUp(start+quarter-1) == where {
			p.quarters[start] = where
		}
	}
	return where
}

func (p *placer) lookUp(unixNano int64) place {
	at := time.Unix(0, unixNano)
	where := place{day: p.calendar.Day(at), hour: p.calendar.Hour(at)}
	if where.hour < p.oldestHour {
		where.hour = 0
	}
	return where
}
