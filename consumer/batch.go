package consumer

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/partitions"
	"github.com/shelfrank/shelfrank/internal/records"
)

// recordBatch is a batch of the ledger, with the Kafka records that it was decoded from and the moves past them.
type recordBatch struct {
	*ledger.Batch
	ledger  *ledger.Ledger
	moves   map[partitions.ID]ledger.Move
	records [][]*kgo.Record // each of one partition; kept in case the batch must be split
	count   int
	bytes   int
	started time.Time
}

func (s *session) newRecordBatch() *recordBatch {
	return &recordBatch{Batch: s.Ledger.NewBatch(ledger.Kafka), ledger: s.Ledger, moves: map[partitions.ID]ledger.Move{}, started: time.Now()}
}

// add decodes the records that follow a position, and returns the position after them.
func (b *recordBatch) add(ctx context.Context, decoder records.Decoder, from ledger.Position, added []*kgo.Record) (ledger.Position, error) {
	if err := decoder.Decode(ctx, b.ledger, added, b.Batch); err != nil {
		return from, err
	}
	b.records, b.count = append(b.records, added), b.count+len(added)
	for _, record := range added {
		b.bytes += len(record.Value) + recordBytes
	}
	last := added[len(added)-1]
	id := partitionOf(last)
	move, moved := b.moves[id]
	if !moved {
		move = partitions.MoveFrom(from)
	}
	move.To.Next, move.To.LeaderEpoch = last.Offset+1, last.LeaderEpoch
	b.moves[id] = move
	return move.To, nil
}

// startOf returns the position at which a move starts.
func startOf(move ledger.Move) ledger.Position {
	move.To.Next, move.To.LeaderEpoch = move.From, move.FromEpoch
	return move.To
}

func partitionOf(record *kgo.Record) partitions.ID {
	return partitions.ID{Topic: record.Topic, Partition: record.Partition}
}
