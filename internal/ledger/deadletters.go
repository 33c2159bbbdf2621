package ledger

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/postgres"
)

// DeadLetter is a rejected event, kept with its origin and the reason.
type DeadLetter struct {
	Stream  string // the topic, or the file's name
	Origin  string // such as "order-events/2@1057" or "orders.csv:14"
	Reason  string
	Payload []byte
	Headers map[string]string // of a Kafka record, which a mapping may need
	Arrived time.Time         // the time that the event gets if it names none; zero for a file
	// Gap marks the report of records that Kafka lost before they were booked. It has no payload.
	Gap bool
}

// refusedLetter keeps an event in shelfrank's own shape, since its record is no longer at hand.
func refusedLetter(r facts.Refusal) DeadLetter {
	return DeadLetter{
		Stream: r.Event.Origin.Stream, Origin: r.Event.Origin.String(), Reason: r.Reason.Error(),
		Payload: r.Event.Draft(time.UTC).JSON(), Headers: map[string]string{event.OwnShapeHeader: "true"},
	}
}

func (c *change) reviveDeadLetters(ctx context.Context, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	removed, err := c.tx.Exec(ctx, `delete from dead_letters where id = any($1)`, ids)
	if err != nil {
		return fmt.Errorf("remove dead letters: %w", err)
	}
	if removed.RowsAffected() != int64(len(ids)) {
		return fmt.Errorf("%w: a dead letter was replayed or purged meanwhile", ErrFenced)
	}
	return nil
}

func (c *change) storeDeadLetters(ctx context.Context, source Source, letters []DeadLetter) error {
	arrival := func(d *DeadLetter) int64 {
		if d.Arrived.IsZero() {
			return math.MaxInt64 // a row of a file, which is being imported now
		}
		return d.Arrived.UnixNano()
	}
	letters, err := withoutErased(ctx, c, letters, arrival, (*DeadLetter).usersNamed)
	if err != nil || len(letters) == 0 {
		return err
	}
	_, err = c.tx.CopyFrom(ctx, pgx.Identifier{"dead_letters"},
		[]string{"source", "stream", "origin", "reason", "payload", "headers", "arrived_at", "gap"},
		pgx.CopyFromSlice(len(letters), func(i int) ([]any, error) { return letters[i].row(source), nil }))
	if err != nil {
		return fmt.Errorf("store dead letters: %w", err)
	}
	return nil
}

// row makes every value storable: a letter that PostgreSQL refused would stop its partition.
func (d *DeadLetter) row(source Source) []any {
	var headers map[string]string
	if len(d.Headers) > 0 {
		headers = map[string]string{}
		for name, value := range d.Headers {
			headers[postgres.Storable(name)] = postgres.Storable(value)
		}
	}
	// One byte past the limit is enough for an oversized event to be rejected again.
	payload := append([]byte{}, d.Payload[:min(len(d.Payload), event.MaxBytes+1)]...)
	arrived := pgtype.Timestamptz{Time: d.Arrived, Valid: d.Arrived.Year() > 1970 && d.Arrived.Year() < 10_000}
	return []any{int32(source), postgres.Storable(d.Stream), postgres.Storable(d.Origin), postgres.Storable(d.Reason), payload, headers, arrived, d.Gap}
}
