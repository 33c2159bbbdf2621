package consumer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/partitions"
	"github.com/shelfrank/shelfrank/internal/records"
)

// slowBooking is when the ledger starts to cut a writer off. The error may then be no more than a closed connection.
const slowBooking = 9 * time.Second

// errSplit ends the attempts to book a batch as a whole.
var errSplit = errors.New("the batch must be split")

// gathering is a batch with the records that it will move the positions past.
type gathering struct {
	*ledger.Batch
	ledger  *ledger.Ledger
	moves   map[partitions.ID]ledger.Move
	records [][]*kgo.Record // each of one partition; kept in case the batch must be split
	count   int
	bytes   int
	started time.Time
}

func (s *session) newGathering() *gathering {
	return &gathering{Batch: s.Ledger.NewBatch(ledger.Kafka), ledger: s.Ledger, moves: map[partitions.ID]ledger.Move{}, started: time.Now()}
}

// add decodes the records that follow a position, and returns the position after them.
func (g *gathering) add(ctx context.Context, decoder records.Decoder, from ledger.Position, added []*kgo.Record) (ledger.Position, error) {
	if err := decoder.Decode(ctx, g.ledger, added, g.Batch); err != nil {
		return from, err
	}
	g.records, g.count = append(g.records, added), g.count+len(added)
	for _, record := range added {
		g.bytes += len(record.Value) + recordBytes
	}
	last := added[len(added)-1]
	id := partitionOf(last)
	move, moved := g.moves[id]
	if !moved {
		move = partitions.MoveFrom(from)
	}
	move.To.Next, move.To.LeaderEpoch = last.Offset+1, last.LeaderEpoch
	g.moves[id] = move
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

// book tries until a batch without events is booked or fenced.
func (s *session) book(ctx context.Context, batch *ledger.Batch) error {
	return ops.Retry(ctx, "book", func(ctx context.Context) error {
		_, err := s.Ledger.Book(ctx, batch)
		return err
	}, ledger.ErrFenced)
}

// bookRecords tries until the records are booked or fenced. Meanwhile reading stops at one more batch, which
// bounds memory. A batch that fails for its size or content is booked in halves.
func (s *session) bookRecords(ctx context.Context, g *gathering) error {
	for _, move := range g.moves {
		g.Advance(move)
	}
	if g.count == 1 {
		return s.bookOne(ctx, g)
	}
	err := ops.Retry(ctx, "book", func(ctx context.Context) error {
		started := time.Now()
		_, err := s.Ledger.Book(ctx, g.Batch)
		if err != nil && !errors.Is(err, ledger.ErrFenced) && ctx.Err() == nil &&
			(ledger.Unbookable(err) || ledger.TimedOut(err) || time.Since(started) >= slowBooking) {
			slog.WarnContext(ctx, "booking a batch in halves", "records", g.count, "cause", err)
			return errSplit
		}
		return err
	}, ledger.ErrFenced, errSplit)
	if !errors.Is(err, errSplit) {
		return err
	}
	return s.bookHalves(ctx, g)
}

// bookHalves is safe even if the whole was booked without this process hearing of it: the first half is then fenced.
func (s *session) bookHalves(ctx context.Context, whole *gathering) error {
	positions := map[partitions.ID]ledger.Position{}
	for id, move := range whole.moves {
		positions[id] = startOf(move)
	}
	whole.Batch = nil // so that only the halves take memory
	for rest := range slices.Chunk(slices.Concat(whole.records...), (whole.count+1)/2) {
		half := s.newGathering()
		for len(rest) > 0 {
			id := partitionOf(rest[0])
			length := slices.IndexFunc(rest, func(record *kgo.Record) bool { return partitionOf(record) != id })
			if length < 0 {
				length = len(rest)
			}
			next, err := half.add(ctx, s.Decoder.Repeating(), positions[id], rest[:length])
			if err != nil {
				return err
			}
			positions[id], rest = next, rest[length:]
		}
		if err := s.bookRecords(ctx, half); err != nil {
			return err
		}
	}
	return nil
}

// bookOne books a single record, or keeps it as a dead letter if it is at fault.
func (s *session) bookOne(ctx context.Context, g *gathering) error {
	record := g.records[0][0]
	move := g.moves[partitionOf(record)]
	return ops.Retry(ctx, "book", func(ctx context.Context) error {
		atFault, err := s.tryRecord(ctx, g.Batch)
		if !atFault {
			return err
		}
		letter := s.Decoder.DeadLetter(ctx, record, fmt.Errorf("the ledger cannot take it: %w", err))
		batch := s.Ledger.NewBatch(ledger.Kafka)
		batch.Advance(move)
		batch.Reject(letter)
		if _, err := s.Ledger.Book(ctx, batch); err != nil {
			return err
		}
		slog.ErrorContext(ctx, "a record cannot be booked; it is kept as a dead letter", "at", letter.Origin, "cause", err)
		return nil
	}, ledger.ErrFenced)
}

// tryRecord books the batch of one record. The record is at fault only if it fails again and again while an empty
// batch, booked in between, does not. So an outage makes no dead letter, whatever its error.
func (s *session) tryRecord(ctx context.Context, batch *ledger.Batch) (atFault bool, err error) {
	for failures := 1; ; failures++ {
		_, err = s.Ledger.Book(ctx, batch)
		switch unbookable, tooLong := ledger.Unbookable(err), ledger.WorkedTooLong(err); {
		case !unbookable && !tooLong:
			return false, err
		case unbookable && failures >= 2, failures >= 3: // a frozen process times out too, so that takes one more
			return true, err
		}
		if _, err := s.Ledger.Book(ctx, s.Ledger.NewBatch(ledger.Kafka)); err != nil {
			return false, err
		}
	}
}
