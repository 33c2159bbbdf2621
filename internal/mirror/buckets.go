package mirror

import (
	"maps"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// bucketStates holds the state of every bucket, in chunks. A chunk is never changed once a State
// has it, so the next State copies only the chunks that it changes.
type bucketStates map[chunkKey]*chunk

const chunkLength = 128

type chunk [chunkLength]struct {
	version ledger.Version
	hasData bool
}

type chunkKey struct {
	series ranking.Series
	hours  bool
	number int64
}

// indexOf numbers days, and the quarters of an hour: every zone's hours start on one.
func indexOf(grain ranking.Grain, slot int64) int64 {
	if grain == ranking.Hours {
		return slot / (15 * 60)
	}
	return slot
}

func (states bucketStates) with(changes []ledger.BucketState) bucketStates {
	if len(changes) == 0 {
		return states
	}
	next := make(bucketStates, len(states)+1)
	maps.Copy(next, states)
	for _, b := range changes {
		index := indexOf(b.Grain, b.Slot)
		key := chunkKey{b.Series, b.Grain == ranking.Hours, index / chunkLength}
		if next[key] == states[key] {
			if next[key] = new(chunk); states[key] != nil {
				*next[key] = *states[key]
			}
		}
		state := &next[key][index%chunkLength]
		state.version, state.hasData = b.Version, b.HasData
	}
	return next
}

// each visits the buckets of a series and a window that have ever changed, by their index.
func (states bucketStates) each(series ranking.Series, w ranking.Window, visit func(index int64, version ledger.Version, hasData bool)) {
	first, last := indexOf(w.Grain, w.First), indexOf(w.Grain, w.Last)
	for number := first / chunkLength; number <= last/chunkLength; number++ {
		c := states[chunkKey{series, w.Grain == ranking.Hours, number}]
		for index := max(first, number*chunkLength); c != nil && index <= min(last, number*chunkLength+chunkLength-1); index++ {
			if state := c[index%chunkLength]; state.version > 0 {
				visit(index, state.version, state.hasData)
			}
		}
	}
}
