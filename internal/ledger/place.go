package ledger

import (
	"time"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Hours are booked for a day longer than they are shown, and kept for a day longer than they are
// booked, so processes whose clocks differ never leave a shown hour incomplete.
const (
	hoursBooked = ranking.HoursKept + 24*time.Hour
	hoursStored = hoursBooked + 24*time.Hour
)

// place is the day and the hour in which an instant is counted. Its hour is 0 when hours that old are not kept.
type place struct {
	hour ranking.Hour
	day  ranking.Day
}

// eachBucket visits the buckets in which a series' count at this place is booked: the day and the hour, also in the whole shop.
func (p place) eachBucket(series ranking.Series, visit func(ranking.Bucket)) {
	visit(ranking.DayBucket(p.day).In(series))
	if p.hour != 0 {
		visit(ranking.HourBucket(p.hour).In(series))
	}
	if series.Combination() != ranking.WholeShop {
		p.eachBucket(ranking.SeriesOf(series.Signal(), ranking.WholeShop), visit)
	}
}

// FirstDayWithHours returns the first day of which every hour is still booked.
func (l *Ledger) FirstDayWithHours() ranking.Day {
	return l.Calendar.Day(l.Now().Add(time.Hour-hoursBooked)) + 1
}

// Buckets returns a function that visits the buckets of a count, leaving out hours before the given one.
func (l *Ledger) Buckets(oldest ranking.Hour) func(facts.Count, func(ranking.Bucket)) {
	p := l.placer()
	p.oldestHour = oldest
	return func(c facts.Count, visit func(ranking.Bucket)) {
		p.place(c.At).eachBucket(c.Series, visit)
	}
}

// placer finds places. Looking up a time zone for every event would cost as much as reading it,
// so it remembers each quarter of an hour that lies in one place.
type placer struct {
	calendar   ranking.Calendar
	oldestHour ranking.Hour
	quarters   map[int64]place
}

func (l *Ledger) placer() placer {
	return placer{calendar: l.Calendar, oldestHour: ranking.Hour(l.Now().Add(-hoursBooked).Unix()), quarters: map[int64]place{}}
}

func (p *placer) place(unixNano int64) place {
	hour, day := p.hourAndDay(unixNano)
	return place{p.kept(hour), day}
}

// kept returns 0 for an hour whose counts are not kept.
func (p *placer) kept(hour ranking.Hour) ranking.Hour {
	if hour < p.oldestHour {
		return 0
	}
	return hour
}

func (p *placer) hourAndDay(unixNano int64) (ranking.Hour, ranking.Day) {
	const quarter = int64(15 * time.Minute)
	start := unixNano - unixNano%quarter
	where, known := p.quarters[start]
	if !known {
		where = p.lookUp(unixNano)
		if p.lookUp(start) == where && p.lookUp(start+quarter-1) == where {
			p.quarters[start] = where
		}
	}
	return where.hour, where.day
}

func (p *placer) lookUp(unixNano int64) place {
	at := time.Unix(0, unixNano)
	return place{day: p.calendar.Day(at), hour: p.calendar.Hour(at)}
}

// seriesPlace is a place in one series.
type seriesPlace struct {
	place
	series ranking.Series
}
