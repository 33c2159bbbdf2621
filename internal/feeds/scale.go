package feeds

import (
	"math"
	"math/rand/v2"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// scale turns points into coarse values: whole steps of their logarithm, from a zero that sinks as fast as points decay.
// So a product in which nothing happens keeps its value from day to day.
//
// Each feed draws its own zero and width of a step, so the manual's formula does not lead from a value to sales.
// Values stay below 2^24 for centuries, and so are exact even in a 32-bit float.
type scale struct {
	Steps float64 `json:"steps"` // for each doubling
	// On Day, one point was Doublings above the zero. It has risen by one with each HalfLife since.
	Doublings float64          `json:"doublings"`
	Day       ranking.Day      `json:"day"`
	HalfLife  ranking.HalfLife `json:"halfLife"`
}

// leastDoublings keeps the least points that a list can give above the zero: a tiny weight, after 728 half-lives.
const leastDoublings = 1000

// with returns the scale for a list's half-life on a day. A new half-life leaves one point of that day where it is,
// so the old and the new values are close while a destination has some of each.
func (s scale) with(h ranking.HalfLife, day ranking.Day) scale {
	switch s.HalfLife {
	case 0:
		return scale{12 + 8*rand.Float64(), leastDoublings * (1 + rand.Float64()), day, h}
	case h:
		return s
	default:
		return scale{s.Steps, s.onePoint(day), day, h}
	}
}

func (s scale) onePoint(day ranking.Day) float64 {
	return s.Doublings + float64(day-s.Day)/float64(s.HalfLife)
}

// value returns that of the points which a product has on a day.
func (s scale) value(points float64, day ranking.Day) float64 {
	return max(1, math.Floor(s.Steps*(math.Log2(points)+s.onePoint(day))))
}
