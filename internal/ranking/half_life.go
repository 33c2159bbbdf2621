package ranking

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// HalfLife is the number of days after which a day's points count half.
type HalfLife float64

// AutoHalfLife stands for one that each category, brand and segment chooses for itself.
const AutoHalfLife HalfLife = 0

// A category, brand or segment takes the first of autoHalfLives at which its best AutoProducts products
// are each worth AutoWeights times the list's largest weight. If there is none, it takes the last.
const (
	AutoProducts = 10
	AutoWeights  = 10
)

var autoHalfLives = []HalfLife{3, 7, 14, 30, 90}

// Choices returns the half-lives that h may turn out to be, the shortest first.
func (h HalfLife) Choices() []HalfLife {
	if h == AutoHalfLife {
		return autoHalfLives
	}
	return []HalfLife{h}
}

// ParseHalfLife reads "auto" or a number of days. Below half a day, a year's values would not fit in floating point.
func ParseHalfLife(text string) (HalfLife, error) {
	if strings.EqualFold(text, "auto") {
		return AutoHalfLife, nil
	}
	days, err := strconv.ParseFloat(text, 64)
	if err != nil || !(days >= 0.5 && days <= 3650) {
		return 0, fmt.Errorf("the half-life must be auto, or from 0.5 to 3650 days, not %.40q", text)
	}
	return HalfLife(days), nil
}

func (h HalfLife) String() string {
	if h == AutoHalfLife {
		return "auto"
	}
	return strconv.FormatFloat(float64(h), 'f', -1, 64)
}

// MarshalJSON formats h as "auto" or as a number.
func (h HalfLife) MarshalJSON() ([]byte, error) {
	if h == AutoHalfLife {
		return []byte(`"auto"`), nil
	}
	return []byte(h.String()), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (h *HalfLife) UnmarshalJSON(text []byte) (err error) {
	*h, err = ParseHalfLife(strings.Trim(string(text), `"`))
	return err
}

// Growth returns what a point of one day is worth in a sum that is kept for another. Later days are worth more, which
// is the same as earlier ones decaying. From one sum's day to the next it changes by a power of two, which rounds
// nothing, so that midnight cannot change the order of two products.
func (h HalfLife) Growth(day, sumsDay Day) float64 {
	doublings, rest := h.split(day)
	base, _ := h.split(sumsDay)
	return math.Ldexp(math.Exp2(rest), doublings-base)
}

// Rescale returns the factor that turns a sum that is kept for one day into one that is kept for another.
func (h HalfLife) Rescale(from, to Day) float64 { return h.Growth(from, to) / h.Growth(from, from) }

func (h HalfLife) split(day Day) (doublings int, rest float64) {
	left := math.Mod(float64(day), float64(h))
	return int(math.Round((float64(day) - left) / float64(h))), left / float64(h)
}
