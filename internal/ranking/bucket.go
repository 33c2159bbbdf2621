package ranking

import (
	"fmt"
	"math"
	"time"
)

// Series is one run of counts through time: those of a signal in one combination of segment values.
// Series 0 is the views, likes and orders of the whole shop. SQL takes it apart in the same way.
type Series int32

// SeriesOf returns the series of a signal in a combination.
func SeriesOf(signal SignalNumber, in Combination) Series { return Series(in)<<8 | Series(signal) }

// Signal returns the number of the signal that s counts.
func (s Series) Signal() SignalNumber { return SignalNumber(s) }

// Combination returns where s counts it.
func (s Series) Combination() Combination { return Combination(s >> 8) }

// Grain is the length of a bucket.
type Grain string

// The grains.
const (
	Days  Grain = "day"
	Hours Grain = "hour"
)

// Bucket is one shop day or one clock hour of one series. Every count is booked in a day and in an hour.
type Bucket struct {
	Series Series
	Grain  Grain
	Slot   int64 // a Day or an Hour
}

// DayBucket returns the bucket of a day in series 0.
func DayBucket(d Day) Bucket { return Bucket{Grain: Days, Slot: int64(d)} }

// HourBucket returns the bucket of an hour in series 0.
func HourBucket(h Hour) Bucket { return Bucket{Grain: Hours, Slot: int64(h)} }

// In returns the same day or hour in another series.
func (b Bucket) In(series Series) Bucket { return Bucket{series, b.Grain, b.Slot} }

// Window returns the window that holds only b's day or hour.
func (b Bucket) Window() Window { return Window{b.Grain, b.Slot, b.Slot} }

func (b Bucket) String() string {
	when := "day " + Day(b.Slot).String()
	if b.Grain == Hours {
		when = "hour " + time.Unix(b.Slot, 0).UTC().Format("2006-01-02T15:04Z")
	}
	if b.Series != 0 {
		return fmt.Sprintf("%s of series %d", when, b.Series)
	}
	return when
}

// Window is the days or the hours from First to Last, both included.
type Window struct {
	Grain       Grain
	First, Last int64
}

// All returns the window of every day or every hour.
func (g Grain) All() Window { return Window{g, 0, math.MaxInt64} }

// Window returns the window of the span's days.
func (s Span) Window() Window { return Window{Days, int64(s.First), int64(s.Last)} }
