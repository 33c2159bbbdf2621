package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// Snapshot is the ledger at one version, however long it is looked at. It holds up no writer.
// It is for one goroutine, and a function that it calls must not use it.
type Snapshot struct {
	// News hold every bucket and every publication.
	News

	ledger *Ledger
	tx     pgx.Tx
}

// Inspect lends look a snapshot of the present.
func (l *Ledger) Inspect(ctx context.Context, look func(*Snapshot) error) error {
	options := pgx.TxOptions{BeginQuery: `begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = '10min'; set local jit = off`}
	return pgx.BeginTxFunc(ctx, l.pool, options, func(tx pgx.Tx) (err error) {
		s := &Snapshot{ledger: l, tx: tx}
		if s.Head, err = readHead(ctx, tx); err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, `select grain, slot, version, (signals, units) <> (0, 0) from buckets`)
		if s.Buckets, err = pgx.CollectRows(rows, pgx.RowToStructByPos[BucketState]); err != nil {
			return fmt.Errorf("read buckets: %w", err)
		}
		if s.Published, err = readPublications(ctx, tx); err != nil {
			return fmt.Errorf("read boards: %w", err)
		}
		return look(s)
	})
}

// Listings visits every product, without its brand and categories.
func (s *Snapshot) Listings(ctx context.Context, visit func(*Listing)) error {
	var p Listing
	rows, _ := s.tx.Query(ctx, `select number, id, version, coalesce(parent, 0), listable from products`)
	_, err := pgx.ForEachRow(rows, []any{(*int32)(&p.Number), &p.ID, (*int64)(&p.Version), (*int32)(&p.Parent), &p.Listable}, func() error {
		visit(&p)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read products: %w", err)
	}
	return nil
}

// Sum returns the counts of a window.
func (s *Snapshot) Sum(ctx context.Context, window Window) (*cells.Tally, error) {
	tally := new(cells.Tally)
	return tally, readCounts(ctx, s.tx, window, cells.AllShards, s.Head.Version, func(_ int64, _ bool, packed []byte) error {
		return tally.AddPacked(packed)
	})
}

// Unbuilt is a span of days whose changes after a version are on no published board.
type Unbuilt struct {
	Span  ranking.Span
	After Version
}

// FirstChanges returns when each span first changed after its version, or 0 if it has not. Where the
// journal has been pruned, the answer is the earliest change that is still known.
func (s *Snapshot) FirstChanges(ctx context.Context, spans []Unbuilt) ([]Version, error) {
	var firsts, lasts, versions []int64
	for _, u := range spans {
		firsts, lasts, versions = append(firsts, int64(u.Span.First)), append(lasts, int64(u.Span.Last)), append(versions, int64(u.After))
	}
	rows, _ := s.tx.Query(ctx, `
		select (select coalesce(min(least(b.version, (select min(version) from journal where grain = 'day' and slot = b.slot and version > u.after))), 0)
		        from buckets b where b.grain = 'day' and b.slot between u.first and u.last and b.version > u.after)
		from unnest($1::bigint[], $2::bigint[], $3::bigint[]) with ordinality u (first, last, after, place) order by u.place`, firsts, lasts, versions)
	changes, err := pgx.CollectRows(rows, pgx.RowTo[Version])
	if err != nil {
		return nil, fmt.Errorf("find first changes: %w", err)
	}
	return changes, nil
}

// Behind returns for how long the ledger has been past a version, as far as it remembers.
func (l *Ledger) Behind(ctx context.Context, v Version) (time.Duration, error) {
	var microseconds int64
	err := l.pool.QueryRow(ctx, `select coalesce(`+clockVersion+` - min(version), 0) from ledger_versions where version > $1`, v).Scan(&microseconds)
	if err != nil {
		return 0, fmt.Errorf("find the next version: %w", err)
	}
	return time.Duration(max(microseconds, 0)) * time.Microsecond, nil
}
