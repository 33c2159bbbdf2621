package consumer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/records"
)

var gaps = promauto.NewCounter(prometheus.CounterOpts{
	Name: "shelfrank_kafka_gaps_total",
	Help: "Times that Kafka no longer had the records at a stored position.",
})

type offsets = map[string]map[int32]kgo.Offset

// noEpoch is Kafka's leader epoch for "unknown".
const noEpoch = -1

// resume replaces the group's offsets for newly assigned partitions by the stored positions.
func (s *session) resume(ctx context.Context, assigned offsets) (offsets, error) {
	topics := slices.Collect(maps.Keys(assigned))
	if len(topics) == 0 {
		return assigned, nil
	}
	var stored map[partition]ledger.Position
	if err := ops.Retry(ctx, "read positions", func(ctx context.Context) (err error) {
		stored, err = s.storedPositions(ctx)
		return err
	}); err != nil {
		return nil, err
	}
	// Read after the positions, so that a position can be past a log's end only if records were lost.
	logs, err := describeLogs(ctx, kadm.NewClient(s.kafka), topics)
	if err != nil {
		return nil, err
	}

	// A new partition's start is stored at once, or records that expired before the first booking would go unnoticed.
	starts, positions := s.Ledger.NewBatch(ledger.Kafka), map[partition]ledger.Position{}
	anyNew := false
	for topic, partitions := range assigned {
		for number := range partitions {
			p := partition{topic, number}
			log, found := logs[p]
			if !found {
				return nil, fmt.Errorf("the broker does not list %s/%d", topic, number)
			}
			position, found := stored[p]
			if !found {
				position, anyNew = ledger.Position{Stream: topic, Partition: number, Next: log.start, StreamID: log.topicID, LeaderEpoch: noEpoch}, true
				starts.Advance(ledger.Move{To: position})
			} else if position, err = s.reconcile(ctx, position, log); err != nil {
				return nil, err
			}
			positions[p], partitions[number] = position, kgo.NewOffset().At(position.Next).WithEpoch(position.LeaderEpoch)
		}
	}
	if anyNew {
		if err := s.book(ctx, starts); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.positions, positions)
	return assigned, nil
}

func (s *session) storedPositions(ctx context.Context) (map[partition]ledger.Position, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	list, err := s.Ledger.Positions(ctx, s.Topics...)
	stored := make(map[partition]ledger.Position, len(list))
	for _, p := range list {
		stored[partition{p.Stream, p.Partition}] = p
	}
	return stored, err
}

// audit fails if the ledger has lost what this session booked, as after a restore or a failover, or if a topic
// was made again. New records would be fenced, but a quiet partition would stay short for good.
// An outage is for booking and the probes to report. No booking may be under way.
func (s *session) audit(ctx context.Context) error {
	defer func() { s.lastAudited = time.Now() }()
	s.mu.Lock()
	held := maps.Clone(s.positions)
	s.mu.Unlock()
	if s.gathering != nil {
		for p, move := range s.gathering.moves {
			move.To.Next = move.From
			held[p] = move.To
		}
	}
	ctx, cancel := context.WithTimeout(ctx, auditPause)
	defer cancel()
	stored, unread := s.storedPositions(ctx)
	topics, _ := kadm.NewClient(s.kafka).ListTopics(ctx, s.Topics...)
	for p, position := range held {
		if unread == nil && stored[p].Next < position.Next {
			return fmt.Errorf("%w: %s/%d went back from %d to %d", ledger.ErrFenced, p.topic, p.number, position.Next, stored[p].Next)
		}
		if id := topicID(topics[p.topic]); id != "" && id != position.StreamID {
			return fmt.Errorf("topic %s has a new id", p.topic)
		}
	}
	return nil
}

// moveFrom returns a move that starts at a position, and as yet ends there too.
func moveFrom(p ledger.Position) ledger.Move {
	return ledger.Move{From: p.Next, FromStreamID: p.StreamID, To: p}
}

// reconcile returns the stored position if the log still holds it. Otherwise it reports the gap and moves it.
func (s *session) reconcile(ctx context.Context, stored ledger.Position, log partitionLog) (ledger.Position, error) {
	move := moveFrom(stored)
	move.To.StreamID = log.topicID
	switch {
	case stored.StreamID != "" && log.topicID != "" && stored.StreamID != log.topicID:
		return s.skipGap(ctx, move, log.start, "the topic was deleted and made again; whatever the old one held from here on was never booked")
	case stored.Next < log.start:
		return s.skipGap(ctx, move, log.start, fmt.Sprintf("Kafka deleted offsets %d to %d before they were booked", stored.Next, log.start-1))
	case stored.Next > log.end:
		return s.skipGap(ctx, move, log.end, fmt.Sprintf("the broker lost records: its log ends at offset %d, and any written to it since the loss were not booked", log.end))
	}
	return move.To, nil
}

// rewind goes back to where a new leader's log parts from the one that was booked.
func (s *session) rewind(ctx context.Context, loss *kgo.ErrDataLoss) error {
	s.mu.Lock()
	position := s.positions[partition{loss.Topic, loss.Partition}]
	s.mu.Unlock()
	_, err := s.skipGap(ctx, moveFrom(position), loss.ResetTo, fmt.Sprintf("the broker lost its records from offset %d on; those already booked stay counted", loss.ResetTo))
	return err
}

// skipGap moves a position and leaves a dead letter in the same transaction, so a gap cannot pass in silence.
func (s *session) skipGap(ctx context.Context, move ledger.Move, next int64, reason string) (ledger.Position, error) {
	move.To.Next, move.To.LeaderEpoch = next, noEpoch
	position, where := move.To, records.Origin(move.To.Stream, move.To.Partition, move.From)
	batch := s.Ledger.NewBatch(ledger.Kafka)
	batch.Advance(move)
	batch.Reject(ledger.DeadLetter{Stream: position.Stream, Origin: where, Reason: reason, Gap: true})
	if err := s.book(ctx, batch); err != nil {
		return position, err
	}
	gaps.Inc()
	slog.ErrorContext(ctx, "events may be missing from the counts", "at", where, "cause", reason, "resumingAt", next)
	return position, nil
}

type partitionLog struct {
	topicID    string // empty on brokers that have none
	start, end int64
}

func describeLogs(ctx context.Context, admin *kadm.Client, topics []string) (map[partition]partitionLog, error) {
	details, listErr := admin.ListTopics(ctx, topics...)
	starts, startErr := admin.ListStartOffsets(ctx, topics...)
	ends, endErr := admin.ListEndOffsets(ctx, topics...)
	if err := errors.Join(listErr, startErr, endErr); err != nil {
		return nil, fmt.Errorf("describe topics: %w", err)
	}
	logs := map[partition]partitionLog{}
	starts.Each(func(start kadm.ListedOffset) {
		if end, found := ends.Lookup(start.Topic, start.Partition); found && start.Err == nil && end.Err == nil {
			logs[partition{start.Topic, start.Partition}] = partitionLog{topicID(details[start.Topic]), start.Offset, end.Offset}
		}
	})
	return logs, nil
}

func topicID(topic kadm.TopicDetail) string {
	if topic.ID == (kadm.TopicID{}) {
		return ""
	}
	return topic.ID.String()
}
