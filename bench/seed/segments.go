package seed

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

const markets = 20

var channels = [...]string{"web", "app", "store"}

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
