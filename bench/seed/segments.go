package seed

import (
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

const markets = 20

var channels = [...]string{"web", "app", "store"}

// Combinations is how many segments InSegments uses.
const Combinations = markets * len(channels)

// InSegments gives each event a market, from m01 to m20, and a channel, always in the same sequence.
// The market m01 has 23% of the events and m20 under 2%. The channels are equal.
func InSegments(events iter.Seq[event.Event]) iter.Seq[event.Event] {
	var segments [markets][len(channels)]ranking.Segment
	for m := range segments {
		for c, channel := range channels {
			segments[m][c] = ranking.SegmentOf(map[string]string{"market": fmt.Sprintf("m%02d", m+1), "channel": channel})
		}
	}
	return func(yield func(event.Event) bool) {
		random, spread := newRandom(4), math.Log(markets+1)
		for e := range events {
			market := min(int(math.Exp(spread*random.Float64())), markets) - 1
			if e.Segment = segments[market][random.IntN(len(channels))]; !yield(e) {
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
