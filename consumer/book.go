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
)

// slowBooking is when the ledger starts to cut a writer off. The error may then be no more than a closed connection.
const slowBooking = 9 * time.Second

// errSplit ends the attempts to book a batch as a whole.
var errSplit = errors.New("the batch must be split")

// bookMoves tries until a batch without events is booked or fenced.
func (s *session) bookMoves(ctx context.Context, batch *ledger.Batch) error {
	return ops.Retry(ctx, "book", func(ctx context.Context) error {
		_, err := s.Ledger.Book(ctx, batch)
		return err
	}, ledger.ErrFenced)
}

// bookRecords tries until the records are booked or fenced. Meanwhile reading stops at one more batch, which
// bounds memory. A batch that fails for its size or content is booked in halves.
func (s *session) bookRecords(ctx context.Context, b *recordBatch) error {
	for _, move := range b.moves {
		b.Advance(move)
	}
	if b.count == 1 {
		return s.bookOne(ctx, b)
	}
	err := ops.Retry(ctx, "book", func(ctx context.Context) error {
		started := time.Now()
		_, err := s.Ledger.Book(ctx, b.Batch)
		if err != nil && !errors.Is(err, ledger.ErrFenced) && ctx.Err() == nil &&
			(ledger.Unbookable(err) || ledger.TimedOut(err) || time.Since(started) >= slowBooking) {
			slog.WarnContext(ctx, "booking a batch in halves", "records", b.count, "cause", err)
			return errSplit
		}
		return err
	}, ledger.ErrFenced, errSplit)
	if !errors.Is(err, errSplit) {
		return err
	}
	return s.bookHalves(ctx, b)
}

// bookHalves is safe even if the whole was booked and this process never got the answer: the first half is then fenced.
func (s *session) bookHalves(ctx context.Context, whole *recordBatch) error {
	positions := map[partitions.ID]ledger.Position{}
	for id, move := range whole.moves {
		positions[id] = startOf(move)
	}
	whole.Batch = nil // so that only the halves take memory
	for rest := range slices.Chunk(slices.Concat(whole.records...), (whole.count+1)/2) {
		half := s.newRecordBatch()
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
func (s *session) bookOne(ctx context.Context, b *recordBatch) error {
	record := b.records[0][0]
	move := b.moves[partitionOf(record)]
	return ops.Retry(ctx, "book", func(ctx context.Context) error {
		atFault, err := s.tryRecord(ctx, b.Batch)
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
