package ledger

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
)

// change is one transaction that moves the ledger to a new version.
type change struct {
	tx      pgx.Tx
	shop    Shop
	version Version
	numbers *numbers

	userKey     []byte
	lastErasure int64 // Unix nanoseconds

	delta   delta
	writes  pgx.Batch // sent in one round trip, just before the commit
	forgets bool
}

// errPreview rolls a change back without being a failure.
var errPreview = errors.New("preview only")

// writeTx ends a transaction whose process has frozen. Its statements look rows up by key,
// and the planner settings keep a batch's cost from growing with the tables.
var writeTx = pgx.TxOptions{BeginQuery: `begin;
	set local idle_in_transaction_session_timeout = '10s'; set local lock_timeout = '5s'; set local jit = off;
	set local enable_seqscan = off; set local enable_hashjoin = off; set local enable_mergejoin = off`}

// change runs do while no other writer does, and commits what it did as one version.
func (l *Ledger) change(ctx context.Context, do func(*change) error) (Version, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	for {
		version, err := l.tryChange(ctx, do)
		switch {
		case errors.Is(err, errPreview):
			return 0, nil
		case !hasCode(err, lockNotAvailable):
			return version, err
		}
		if err := l.evictFrozenWriter(ctx); err != nil {
			return 0, err
		}
	}
}

func (l *Ledger) tryChange(ctx context.Context, do func(*change) error) (Version, error) {
	// A server that vanished without closing the connection must not stop the writer for good.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	c := &change{shop: l.shop, numbers: &l.numbers, delta: delta{placer: l.placer()}}
	err := pgx.BeginTxFunc(ctx, l.pool, writeTx, func(tx pgx.Tx) error {
		c.tx = tx
		var remembered bool
		err := tx.QueryRow(ctx, `
			with head as (update ledger_head set version = greatest(version + 1, `+clockVersion+`) returning version)
			insert into ledger_versions select version from head returning version`).Scan(&c.version)
		if err == nil {
			// A statement of its own sees what the writer before this one committed.
			err = tx.QueryRow(ctx, `
				select exists (select from ledger_versions where version = $1), user_key, (select coalesce(max(erased_at), 0) from erased_users)
				from ledger_head`, l.numbers.asOf).Scan(&remembered, &c.userKey, &c.lastErasure)
		}
		if err != nil {
			return fmt.Errorf("lock ledger: %w", err)
		}
		if !remembered {
			if err := checkWhole(ctx, tx); err != nil {
				return err
			}
		}
		l.numbers.begin(remembered)
		if err := do(c); err != nil {
			return err
		}
		c.delta.queue(&c.writes, c.version)
		return tx.SendBatch(ctx, &c.writes).Close()
	})
	if err != nil {
		l.numbers.rollback()
		return 0, err
	}
	if !c.forgets {
		l.numbers.asOf = c.version
	}
	return c.version, nil
}

// evictFrozenWriter ends the session that holds ledger_head while waiting for its client. A client
// that freezes halfway through a statement is neither idle nor running, so no timeout would.
func (l *Ledger) evictFrozenWriter(ctx context.Context) error {
	evicted, err := l.pool.Exec(ctx, `
		select pg_terminate_backend(a.pid) from pg_stat_activity a, ledger_head h
		where a.backend_xid = h.xmax and a.wait_event_type = 'Client' and a.xact_start < now() - interval '9s'`)
	if err != nil {
		return fmt.Errorf("evict frozen writer: %w", err)
	}
	if evicted.RowsAffected() > 0 {
		slog.WarnContext(ctx, "ended the session of a frozen process that held the ledger")
	}
	return nil
}

// record notes who changed a block or the weights.
func (c *change) record(actor, action, subject string) {
	c.writes.Queue(`insert into changes (actor, action, subject) values ($1, $2, $3)`, actor, action, subject)
}

// forgetVersions makes every process read the ledger afresh, as after a restore.
func (c *change) forgetVersions() {
	c.forgets = true
	c.writes.Queue(`delete from ledger_versions where version < $1`, c.version)
	c.writes.Queue(`update ledger_head set catalog_version = version`)
}
