package importer

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// SegmentCounter counts events by segment. It keeps one segment more than a shop can have, which is enough to refuse them.
type SegmentCounter map[ranking.Segment]int

func (c *SegmentCounter) add(segment ranking.Segment, count int) {
	if *c == nil {
		*c = SegmentCounter{}
	}
	if len(*c) <= ranking.MaxCombinations || (*c)[segment] > 0 {
		(*c)[segment] += count
	}
}

// ByName returns, for each name, how many events have each value.
func (c SegmentCounter) ByName() map[string]Counter {
	names := map[string]Counter{}
	for segment, count := range c {
		for l := range segment.Labels() {
			if names[l.Name] == nil {
				names[l.Name] = Counter{}
			}
			names[l.Name][l.Value] += count
		}
	}
	return names
}

// checkRoom refuses files whose segments do not all fit beside those that the shop has.
func checkRoom(jobs []*job, present *ranking.Segments) error {
	after, number := present.Clone(), ranking.WholeShop
	for _, j := range jobs {
		for _, segment := range slices.Sorted(maps.Keys(j.Segments)) {
			if after.Number(segment) != ranking.WholeShop {
				continue
			}
			if err := after.CheckRoom(segment); err != nil {
				return fmt.Errorf("%s: %w; nothing was booked. Read fewer names or values as segments, or make room with shelfrank segments remove", j.name, err)
			}
			number-- // below all that the ledger gives out
			after.Add(ranking.Numbered{Number: number, Given: segment, Kept: segment})
		}
	}
	return nil
}

// apart reports whether no event can be in both segments, because they give one name different values.
func apart(a, b ranking.Segment) bool {
	others := b.Values()
	for l := range a.Labels() {
		if other, named := others[l.Name]; named && other != l.Value {
			return true
		}
	}
	return false
}
