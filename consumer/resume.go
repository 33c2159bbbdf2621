package consumer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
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
	var stored []ledger.Position
	if err := ops.Retry(ctx, "read positions", func(ctx context.Context) (err error) {
		stored, err = s.Ledger.Positions(ctx, topics...)
		return err
	}); err != nil {
		return nil, err
	}
	// Read after the positions, so that a position can be past a log's end only if records were lost.
	logs, err := describeLogs(ctx, kadm.NewClient(s.kafka), topics)
	if err != nil {
		return nil, err
	}

	for topic, partitions := range assigned {
		for number := range partitions {
			p := partition{topic, number}
			log, found := logs[p]
			if !found {
				return nil, fmt.Errorf("the broker does not list %s/%d", topic, number)
			}
			position := ledger.Position{Stream: topic, Partition: number, StreamID: log.topicID, LeaderEpoch: noEpoch}
			offset := kgo.NewOffset().At(log.start)
			if at := slices.IndexFunc(stored, func(p ledger.Position) bool { return p.Stream == topic && p.Partition == number }); at >= 0 {
				if position, err = s.reconcile(ctx, stored[at], log); err != nil {
					return nil, err
				}
				offset = kgo.NewOffset().At(position.Next).WithEpoch(position.LeaderEpoch)
			}
			partitions[number] = offset
			s.mu.Lock()
			s.positions[p] = position
			s.mu.Unlock()
		}
	}
	return assigned, nil
}

// reconcile returns the stored position if the log still holds it. Otherwise it reports the gap and moves it.
func (s *session) reconcile(ctx context.Context, stored ledger.Position, log partitionLog) (ledger.Position, error) {
	recreated := stored.StreamID != "" && log.topicID != "" && stored.StreamID != log.topicID
	stored.StreamID = log.topicID
	switch {
	case recreated:
		return s.skipGap(ctx, stored, log.start, "the topic was deleted and made again; whatever the old one held from here on was never booked")
	case stored.Next < log.start:
		return s.skipGap(ctx, stored, log.start, fmt.Sprintf("Kafka deleted offsets %d to %d before they were booked", stored.Next, log.start-1))
	case stored.Next > log.end:
		return s.skipGap(ctx, stored, log.end, fmt.Sprintf("the broker lost records: its log ends at offset %d, and any written to it since the loss were not booked", log.end))
	}
	return stored, nil
}

// rewind goes back to where a new leader's log parts from the one that was booked.
func (s *session) rewind(ctx context.Context, loss *kgo.ErrDataLoss) error {
	s.mu.Lock()
	position := s.positions[partition{loss.Topic, loss.Partition}]
	s.mu.Unlock()
	_, err := s.skipGap(ctx, position, loss.ResetTo, fmt.Sprintf("the broker lost its records from offset %d on; those already booked stay counted", loss.ResetTo))
	return err
}

// skipGap moves a position and leaves a dead letter in the same transaction, so a gap cannot pass in silence.
func (s *session) skipGap(ctx context.Context, position ledger.Position, next int64, reason string) (ledger.Position, error) {
	where, from := origin(position.Stream, position.Partition, position.Next), position.Next
	position.Next, position.LeaderEpoch = next, noEpoch
	batch := s.Ledger.NewBatch(ledger.Kafka)
	batch.Advance(ledger.Move{From: from, To: position})
	batch.Reject(ledger.DeadLetter{Stream: position.Stream, Origin: where, Reason: reason, Gap: true})
	if err := s.book(ctx, batch); err != nil {
		return position, err
	}
	gaps.Inc()
	slog.ErrorContext(ctx, "events may be missing from the counts", "at", where, "cause", reason, "resumingAt", next)
	return position, nil
}

func origin(topic string, partition int32, offset int64) string {
	return fmt.Sprintf("%s/%d@%d", topic, partition, offset)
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
			log := partitionLog{start: start.Offset, end: end.Offset}
			if id := details[start.Topic].ID; id != (kadm.TopicID{}) {
				log.topicID = id.String()
			}
			logs[partition{start.Topic, start.Partition}] = log
		}
	})
	return logs, nil
}
