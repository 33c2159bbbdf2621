package ledger

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// ErrFenced means that a batch starts somewhere other than where the ledger stands: another process
// has booked it, or this one has but lost the reply to its commit, or the ledger was restored.
// Nothing was booked. Read the positions and go on from there.
var ErrFenced = errors.New("the stored position has moved")

// Position is where the next unbooked record of a Kafka partition or a file is.
type Position struct {
	Stream      string
	Partition   int32
	Next        int64
	StreamID    string // a topic's id
	LeaderEpoch int32
}

// Move takes a position from From to To. A position that was never stored is at 0, in epoch 0.
type Move struct {
	From int64
	// FromStreamID, if given, must be the stored one too: a recreated topic uses the same offsets again.
	FromStreamID string
	// FromEpoch must be the stored leader epoch: a leader that lost records uses the same offsets again.
	FromEpoch int32
	To        Position
}

// Positions returns the stored positions of the given streams.
func (l *Ledger) Positions(ctx context.Context, streams ...string) ([]Position, error) {
	rows, _ := l.pool.Query(ctx, `
		select stream, partition, next_offset, stream_id, leader_epoch from positions
		where stream = any($1) order by stream, partition`, streams)
	positions, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Position])
	if err != nil {
		return nil, fmt.Errorf("read positions: %w", err)
	}
	return positions, nil
}

// movePositions stores the new positions, and fails with ErrFenced unless each move starts at the stored one.
// That check is what makes booking exactly-once.
func (c *change) movePositions(ctx context.Context, moves []Move) error {
	if len(moves) == 0 {
		return nil
	}
	var batch pgx.Batch
	for _, m := range moves {
		batch.Queue(`
			with stored as (select next_offset, stream_id, leader_epoch from positions where stream = $1 and partition = $2)
			insert into positions (stream, partition, next_offset, stream_id, leader_epoch) values ($1, $2, $3, $4, $5)
			on conflict (stream, partition) do update set next_offset = $3, stream_id = $4, leader_epoch = $5
			returning coalesce((select next_offset from stored), 0), coalesce((select stream_id from stored), ''),
			          coalesce((select leader_epoch from stored), 0)`,
			m.To.Stream, m.To.Partition, m.To.Next, m.To.StreamID, m.To.LeaderEpoch,
		).QueryRow(func(row pgx.Row) error {
			var stored Position
			if err := row.Scan(&stored.Next, &stored.StreamID, &stored.LeaderEpoch); err != nil {
				return err
			}
			return m.startsAt(stored)
		})
	}
	return c.tx.SendBatch(ctx, &batch).Close()
}

func (m Move) startsAt(stored Position) error {
	if stored.Next != m.From {
		return fmt.Errorf("%w: %s/%d is at %d, not %d", ErrFenced, m.To.Stream, m.To.Partition, stored.Next, m.From)
	}
	if m.FromStreamID != "" && stored.StreamID != "" && stored.StreamID != m.FromStreamID {
		return fmt.Errorf("%w: %s has been made again", ErrFenced, m.To.Stream)
	}
	if stored.LeaderEpoch != m.FromEpoch {
		return fmt.Errorf("%w: %s/%d is in leader epoch %d, not %d", ErrFenced, m.To.Stream, m.To.Partition, stored.LeaderEpoch, m.FromEpoch)
	}
	return nil
}
