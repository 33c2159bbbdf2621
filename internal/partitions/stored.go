package partitions

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

// Stored are the ledger's positions in a shop's topics.
type Stored struct {
	Positions map[ID]ledger.Position

	// originals maps a topic that was never read to the one that, going by its name, it may be a mirror of.
	originals map[string]string
}

// ReadStored reads the positions. Topics must be all that the shop reads.
func ReadStored(ctx context.Context, l *ledger.Ledger, topics []string) (Stored, error) {
	streams := slices.Clone(topics)
	for _, topic := range topics {
		streams = append(streams, withoutPrefixes(topic)...)
	}
	list, err := l.Positions(ctx, streams...)
	stored, read := Stored{Positions: map[ID]ledger.Position{}, originals: map[string]string{}}, map[string]bool{}
	for _, p := range list {
		stored.Positions[ID{p.Stream, p.Partition}], read[p.Stream] = p, true
	}
	for _, topic := range topics {
		for _, original := range withoutPrefixes(topic) {
			if !read[topic] && read[original] && !slices.Contains(topics, original) {
				stored.originals[topic] = original
				break
			}
		}
	}
	return stored, err
}

// withoutPrefixes undoes MirrorMaker's naming, which turns "orders" of the cluster "east" into "east.orders".
func withoutPrefixes(topic string) (names []string) {
	for {
		var found bool
		if _, topic, found = strings.Cut(topic, "."); !found {
			return names
		}
		names = append(names, topic)
	}
}

// Replaced returns an error if the topic is not the one that the positions were stored for. Nothing in Kafka says
// whether it is a mirror, whose records have been booked, or was made again, so it must not be read until
// somebody names the place.
func (s Stored) Replaced(topic Topic) error {
	var what string
	switch original := s.originals[topic.Name]; {
	case original != "" && topic.Err == nil:
		what = "may be a mirror of " + original
	case slices.ContainsFunc(topic.Logs, func(log Log) bool { return InOtherTopic(s.Positions[log.ID], topic) }):
		what = "has a new id"
	default:
		return nil
	}
	return fmt.Errorf("the topic %s %s, and is not read until you name the place to resume: "+
		"if all its records are new, as when it was deleted and made again, run `shelfrank positions set --topic %[1]s --to start`; "+
		"if it is a mirror, see `shelfrank positions set --help`", topic.Name, what)
}

// InOtherTopic reports whether a position was stored for another topic of the same name.
func InOtherTopic(position ledger.Position, topic Topic) bool {
	return position.StreamID != "" && position.StreamID != topic.ID
}

// Problems says why a topic, or which of its partitions, cannot be booked.
func (s Stored) Problems(topic Topic) (problems []error) {
	if topic.Err != nil {
		return []error{topic.Err}
	}
	if err := s.Replaced(topic); err != nil {
		problems = append(problems, err)
	}
	for _, log := range topic.Logs {
		if log.Err != nil {
			problems = append(problems, log.Err)
		}
	}
	return problems
}

// MoveFrom returns a move that starts and ends at p. The caller then changes its end.
func MoveFrom(p ledger.Position) ledger.Move {
	return ledger.Move{From: p.Next, FromStreamID: p.StreamID, FromEpoch: p.LeaderEpoch, To: p}
}
