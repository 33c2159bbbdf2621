package consumer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

var gaps = promauto.NewCounter(prometheus.CounterOpts{
	Name: "shelfrank_kafka_gaps_total",
	Help: "Times that Kafka no longer had the records at a stored position.",
})

// errLossUnknown is the failure of one partition, which must wait while the others are read.
var errLossUnknown = errors.New("a broker lost records, and does not say from which offset on")

// loss says that a partition cannot be read on from its position, and where it can.
type loss struct {
	partitions.ID
	next   int64
	epoch  int32
	reason string
}

// truncated is the loss of a log whose new leader lacks the records from an offset on.
func truncated(id partitions.ID, offset int64, epoch int32) loss {
	return loss{ID: id, next: offset, epoch: epoch, reason: fmt.Sprintf("the broker lost its records from offset %d on; those already booked stay counted", offset)}
}

// lossOf finds the loss in a fetch's error. Records that came before the error must be booked first.
func lossOf(p kgo.FetchTopicPartition) (loss, bool) {
	id := fetchedFrom(p)
	if lost, is := errors.AsType[*kgo.ErrDataLoss](p.Err); is {
		return truncated(id, lost.ResetTo, lost.ResetToEpoch), true
	}
	if large, is := errors.AsType[*kgo.ErrDecompressTooLarge](p.Err); is && len(p.Records) == 0 {
		reason := fmt.Sprintf("offsets %d to %d were not booked: their batch is too large to decompress", large.Offset, large.NextOffset-1)
		return loss{ID: id, next: large.NextOffset, epoch: large.Epoch, reason: reason}, true
	}
	return loss{}, false
}

// skipLosses moves the positions to where the logs can be read again. All that was gathered must be booked.
func (s *session) skipLosses(ctx context.Context) error {
	for id, lost := range s.losses {
		if _, err := s.skipGap(ctx, s.position(id), lost); err != nil {
			return err
		}
	}
	return nil
}

// reconcile returns the stored position if the log still holds it. Otherwise it reports the gap and moves it.
func (s *session) reconcile(ctx context.Context, stored ledger.Position, log partitions.Log) (ledger.Position, error) {
	lost := loss{ID: log.ID, epoch: partitions.NoEpoch}
	switch {
	case stored.Next < log.Start:
		lost.next, lost.reason = log.Start, fmt.Sprintf("Kafka deleted offsets %d to %d before they were booked", stored.Next, log.Start-1)
	case stored.Next > log.End:
		// Records that were written since the loss lie between the end of the booked epoch and the end of the log.
		end, err := s.cluster.EpochEnd(ctx, log.ID, stored.LeaderEpoch)
		if err != nil {
			return stored, fmt.Errorf("%w: %w", errLossUnknown, err)
		}
		lost.next, lost.reason = log.End, fmt.Sprintf("the broker lost records: its log ends at offset %d, and any written to it since the loss were not booked", log.End)
		if end >= 0 && end < log.End {
			lost = truncated(log.ID, max(end, log.Start), partitions.NoEpoch)
		}
	default:
		return stored, nil
	}
	return s.skipGap(ctx, stored, lost)
}

// skipGap moves a position and leaves a dead letter in the same transaction, so a gap cannot pass in silence.
func (s *session) skipGap(ctx context.Context, from ledger.Position, lost loss) (ledger.Position, error) {
	move, where := partitions.MoveFrom(from), event.Origin{Stream: from.Stream, Partition: from.Partition, Offset: from.Next}.String()
	move.To.Next, move.To.LeaderEpoch = lost.next, lost.epoch
	batch := s.Ledger.NewBatch(ledger.Kafka)
	batch.Advance(move)
	batch.Reject(ledger.DeadLetter{Stream: from.Stream, Origin: where, Reason: lost.reason, Gap: true})
	if err := s.bookMoves(ctx, batch); err != nil {
		return from, err
	}
	gaps.Inc()
	slog.ErrorContext(ctx, "events may be missing from the counts", "at", where, "cause", lost.reason, "resumingAt", lost.next)
	return move.To, nil
}
