package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/shelfrank/shelfrank/internal/postgres"
)

// StoredLetter is a dead letter as the ledger keeps it.
type StoredLetter struct {
	DeadLetter
	ID       int64
	Source   Source
	Rejected time.Time
}

// LetterFilter chooses dead letters. Its zero fields match everything.
type LetterFilter struct {
	IDs    []int64
	Stream string
	Reason string // a part of it, in any case
	Gaps   *bool  // only gaps, or none
}

const letterCondition = `(coalesce(cardinality($1::bigint[]), 0) = 0 or id = any($1)) and $2 in ('', stream)
	and ($3 = '' or strpos(lower(reason), lower($3)) > 0) and gap = coalesce($4, gap)`

func (f LetterFilter) args(more ...any) []any {
	return append([]any{f.IDs, postgres.Storable(f.Stream), postgres.Storable(f.Reason), f.Gaps}, more...)
}

// NewestLetters returns up to limit dead letters, the newest first.
func (l *Ledger) NewestLetters(ctx context.Context, filter LetterFilter, limit int) ([]StoredLetter, error) {
	return l.letters(ctx, `dead_letters where `+letterCondition+` order by id desc limit $5`, filter.args(limit))
}

// LettersAfter returns the next few megabytes of the dead letters after one id and up to another, the oldest first.
func (l *Ledger) LettersAfter(ctx context.Context, filter LetterFilter, after, upTo int64) ([]StoredLetter, error) {
	return l.letters(ctx, `
		(select *, sum(length(payload)) over (order by id) - length(payload) as bytes_before
		 from (select * from dead_letters where `+letterCondition+` and id > $5 and id <= $6 order by id limit 2000) d) d
		where bytes_before < 8000000 order by id`, filter.args(after, upTo))
}

func (l *Ledger) letters(ctx context.Context, from string, args []any) ([]StoredLetter, error) {
	rows, _ := l.pool.Query(ctx, `select id, source, stream, origin, reason, payload, headers, arrived_at, gap, rejected_at from `+from, args...)
	letters, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (d StoredLetter, err error) {
		var arrived pgtype.Timestamptz
		err = row.Scan(&d.ID, &d.Source, &d.Stream, &d.Origin, &d.Reason, &d.Payload, &d.Headers, &arrived, &d.Gap, &d.Rejected)
		d.Arrived = arrived.Time
		return d, err
	})
	if err != nil {
		return nil, fmt.Errorf("read dead letters: %w", err)
	}
	return letters, nil
}

// LetterCount counts dead letters.
type LetterCount struct {
	Events int64 `json:"events"`
	Gaps   int64 `json:"gaps"`
	LastID int64 `json:"-"`
}

// CountLetters counts the dead letters that a filter matches.
func (l *Ledger) CountLetters(ctx context.Context, filter LetterFilter) (LetterCount, error) {
	return l.countLetters(ctx, `select id, gap from dead_letters where `+letterCondition, filter)
}

// PurgeLetters deletes the dead letters that a filter matches. Purging a gap acknowledges it.
func (l *Ledger) PurgeLetters(ctx context.Context, filter LetterFilter, mode Mode) (LetterCount, error) {
	if mode == Preview {
		return l.CountLetters(ctx, filter)
	}
	return l.countLetters(ctx, `delete from dead_letters where `+letterCondition+` returning id, gap`, filter)
}

func (l *Ledger) countLetters(ctx context.Context, matched string, filter LetterFilter) (count LetterCount, err error) {
	err = l.pool.QueryRow(ctx, `
		with matched as (`+matched+`)
		select count(*) filter (where not gap), count(*) filter (where gap), coalesce(max(id), 0) from matched`, filter.args()...).
		Scan(&count.Events, &count.Gaps, &count.LastID)
	if err != nil {
		return count, fmt.Errorf("count dead letters: %w", err)
	}
	return count, nil
}
