package partitions

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// Place is where in a topic to resume. Exactly one of its fields is set.
type Place struct {
	start, end  bool
	sameOffsets bool
	time        time.Time
	offsets     map[int32]int64
}

// ParsePlace reads "start", "end", "same-offsets", an RFC 3339 time, or offsets by partition such as "0=120,1=98".
func ParsePlace(text string) (Place, error) {
	place := Place{start: text == "start", end: text == "end", sameOffsets: text == "same-offsets"}
	if place.start || place.end || place.sameOffsets {
		return place, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return Place{time: at}, nil
	}
	place.offsets = map[int32]int64{}
	for pair := range strings.SplitSeq(text, ",") {
		left, right, _ := strings.Cut(pair, "=")
		partition, badPartition := strconv.ParseUint(left, 10, 31)
		offset, badOffset := strconv.ParseUint(right, 10, 63)
		if _, repeated := place.offsets[int32(partition)]; repeated || badPartition != nil || badOffset != nil {
			return Place{}, fmt.Errorf("%q is not start, end, same-offsets, a time such as 2025-03-09T14:00:00Z, "+
				"or one offset for each partition such as 0=120,1=98", text)
		}
		place.offsets[int32(partition)] = int64(offset)
	}
	return place, nil
}

// NamesOffsets reports whether the place is a list of offsets, which can be meant for only one topic.
func (p Place) NamesOffsets() bool { return p.offsets != nil }

// Plan returns the moves that take a topic's positions to a place. Book them in one batch.
func (c Cluster) Plan(ctx context.Context, stored Stored, topic Topic, place Place) ([]ledger.Move, error) {
	if topic.Err != nil {
		return nil, topic.Err
	}
	for partition := range place.offsets {
		if err := topic.Log(partition).Err; err != nil {
			return nil, err
		}
	}
	var byTime map[ID]Offset
	if !place.time.IsZero() {
		byTime = c.FirstSince(ctx, topic.Logs, place.time)
	}
	replaced := stored.Replaced(topic) != nil

	var moves []ledger.Move
	moveTo := func(id ID, next int64) {
		move := MoveFrom(stored.Positions[id])
		move.To = ledger.Position{Stream: id.Topic, Partition: id.Partition, Next: next, StreamID: topic.ID, LeaderEpoch: NoEpoch}
		moves = append(moves, move)
	}
	for _, log := range topic.Logs {
		next, named := place.offsets[log.Partition]
		switch {
		case place.start:
			next = log.Start
		case place.end:
			next = log.End
		case place.sameOffsets:
			next = log.Start
			if old, found := stored.Positions[ID{cmp.Or(stored.originals[topic.Name], topic.Name), log.Partition}]; found {
				next = old.Next
			}
		case byTime != nil:
			next = byTime[log.ID].At
		case !named && replaced:
			return nil, fmt.Errorf("name an offset for %s too: no stored position holds in this topic", log.ID)
		case !named:
			continue
		}
		if err := cmp.Or(log.Err, byTime[log.ID].Err); err != nil {
			return nil, err
		}
		if next < log.Start || next > log.End {
			return nil, fmt.Errorf("%s has no offset %d: its log runs from %d to %d", log.ID, next, log.Start, log.End)
		}
		moveTo(log.ID, next)
	}
	// The old topic may have had more partitions. Should this one grow, they start afresh.
	for id, position := range stored.Positions {
		if id.Topic == topic.Name && int(id.Partition) >= len(topic.Logs) && InOtherTopic(position, topic) {
			moveTo(id, 0)
		}
	}
	return moves, nil
}
