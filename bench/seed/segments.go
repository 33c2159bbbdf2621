package seed

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

const markets = 20

var channels = [...]string{"web", "app", "store"}

// Combinations is how many segments InSegments uses.
const Combinations = markets * len(channels)

var segments = func() (all [markets][len(channels)]ranking.Segment) {
	for m := range all {
		for c, channel := range channels {
			all[m][c] = ranking.SegmentOf(map[string]string{"market": fmt.Sprintf("m%02d", m+1), "channel": channel})
		}
	}
	return all
}()

// pickSegment returns a market and a channel. The market m01 has 23% of the picks and m20 under 2%. The channels are equal.
func pickSegment(random *rand.Rand) ranking.Segment {
	market := min(int(math.Exp(math.Log(markets+1)*random.Float64())), markets) - 1
	return segments[market][random.IntN(len(channels))]
}

// InSegments gives each event a segment, always in the same sequence.
func InSegments(events iter.Seq[event.Event]) iter.Seq[event.Event] {
	return func(yield func(event.Event) bool) {
		random := newRandom(4)
		for e := range events {
			if e.Segment = pickSegment(random); !yield(e) {
				return
			}
		}
	}
}

// SegmentTally returns the scores from those seeded events that have all of some labels, such as "market:m01".
func SegmentTally(events iter.Seq[event.Event], labels ...string) board.Tally {
	tally := board.Tally{}
next:
	for e := range events {
		for _, label := range labels {
			if !strings.Contains(string(e.Segment), label) {
				continue next
			}
		}
		switch e.Type {
		case event.Ordered:
			tally[e.Items[0].ProductID] += board.Default.Points(countsOf(e.Items[0]))
		case event.Liked:
			tally[e.ProductID] += board.Default.Like
		default:
			tally[e.ProductID] += board.Default.View
		}
	}
	return tally
}
