package consumer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
)

type offsets = map[string]map[int32]kgo.Offset

// resume replaces the group's offsets for newly assigned partitions by the stored positions.
// A partition that cannot be read is left out, and waits until watch finds that it can.
func (s *session) resume(ctx context.Context, assigned offsets) (offsets, error) {
	if len(assigned) == 0 {
		return assigned, nil
	}
	var stored partitions.Stored
	if err := ops.Retry(ctx, "read positions", func(ctx context.Context) (err error) {
		stored, err = s.readStored(ctx)
		return err
	}); err != nil {
		return nil, err
	}
	// Read after the positions, so that a position can be past a log's end only if records were lost.
	topics, err := s.cluster.Describe(ctx, s.Topics...)
	if err != nil {
		return nil, err
	}

	// A new partition's start is stored at once, or records that expired before the first booking would go unnoticed.
	starts, anyNew := s.Ledger.NewBatch(ledger.Kafka), false
	resumed, positions, waiting := offsets{}, map[partitions.ID]ledger.Position{}, map[partitions.ID]bool{}
	for _, topic := range topics {
		replaced := stored.Replaced(topic)
		resumed[topic.Name] = map[int32]kgo.Offset{}
		for number := range assigned[topic.Name] {
			log := topic.Log(number)
			if replaced != nil || log.Err != nil {
				waiting[log.ID] = true
				continue
			}
			position, found := stored.Positions[log.ID]
			position.StreamID = topic.ID // it has none if the brokers had none
			if !found {
				position, anyNew = ledger.Position{Stream: topic.Name, Partition: number, Next: log.Start, StreamID: topic.ID, LeaderEpoch: partitions.NoEpoch}, true
				starts.Advance(ledger.Move{To: position})
			} else if position, err = s.reconcile(ctx, position, log); errors.Is(err, errLossUnknown) {
				waiting[log.ID] = true
				s.noteFailure(log.ID, err)
				continue
			} else if err != nil {
				return nil, err
			}
			positions[log.ID], resumed[topic.Name][number] = position, kgo.NewOffset().At(position.Next).WithEpoch(position.LeaderEpoch)
		}
	}
	if anyNew {
		if err := s.bookMoves(ctx, starts); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, position := range positions {
		s.positions[id] = position
		delete(s.waiting, id)
	}
	maps.Copy(s.waiting, waiting)
	return resumed, nil
}

func (s *session) readStored(ctx context.Context) (partitions.Stored, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return partitions.ReadStored(ctx, s.Ledger, s.Topics)
}

// checkStored fails if the ledger has lost what this session booked, as after a restore or a failover.
// New records would be fenced, but the lost records of a quiet partition would never be booked again. No booking may be under way.
func (s *session) checkStored(ctx context.Context) error {
	defer func() { s.lastChecked = time.Now() }()
	s.mu.Lock()
	held := maps.Clone(s.positions)
	s.mu.Unlock()
	if s.gathering != nil {
		for id, move := range s.gathering.moves {
			held[id] = startOf(move)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, checkInterval)
	defer cancel()
	stored, err := s.readStored(ctx) // watch reports an outage
	for id, position := range held {
		if next := stored.Positions[id].Next; err == nil && next < position.Next {
			return fmt.Errorf("%w: %s went back from %d to %d", ledger.ErrFenced, id, position.Next, next)
		}
	}
	return nil
}
