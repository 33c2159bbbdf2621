package ledger

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/postgres"
)

// change is one transaction that moves the ledger to a new version.
type change struct {
	*Definitions
	ledger         *Ledger
	tx             pgx.Tx
	version        Version
	numbers        *productNumbers
	delta          delta
	writes         pgx.Batch // sent in one round trip, just before the commit
	forgotVersions bool      // forgetVersions was called

	hasFamilies    bool   // some product has a parent
	hasHourlessIDs bool   // view_ids may still hold ids from format 1, which hold for any hour
	reindex        bool   // the orders that are revised are not in order_index yet
	userKey        []byte // the shop's secret for hashing users and visitors
	lastErasure    int64  // Unix nanoseconds
}

func (c *change) shop() facts.Shop {
	return facts.Shop{Products: c.numbers.byID, Segments: c.Segments, Currency: c.Currency}
}

// errPreview rolls a change back without being a failure.
var errPreview = errors.New("preview only")

// WriteTx ends a transaction whose process has frozen. Its statements look rows up by key,
// and the planner settings keep a batch's cost from growing with the tables.
var WriteTx = pgx.TxOptions{BeginQuery: `begin;
	set local idle_in_transaction_session_timeout = '10s'; set local lock_timeout = '5s'; set local jit = off;
	set local enable_seqscan = off; set local enable_hashjoin = off; set local enable_mergejoin = off`}

// change runs do while no other writer does, and commits what it did as one version.
func (l *Ledger) change(ctx context.Context, do func(*change) error) (Version, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	for {
		version, err := l.tryChange(ctx, do)
		ops.Progress(ctx)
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
	c := &change{ledger: l, numbers: &l.numbers}
	err := pgx.BeginTxFunc(ctx, l.pool, WriteTx, func(tx pgx.Tx) error {
		c.tx = tx
		if err := c.begin(ctx); err != nil {
			return err
		}
		if err := do(c); err != nil {
			return err
		}
		c.delta.queue(&c.writes, c.version)
		return c.flush(ctx)
	})
	if err != nil {
		l.numbers.rollback()
		l.seen.rollback(c.version)
		return 0, err
	}
	if !c.forgotVersions {
		l.numbers.asOf = c.version
	}
	return c.version, nil
}

// flush sends the writes so far, for a statement that has to see them.
func (c *change) flush(ctx context.Context) error {
	writes := c.writes
	c.writes = pgx.Batch{}
	return c.tx.SendBatch(ctx, &writes).Close()
}

// copyRows adds rows that are known to be new. COPY costs about half as much as an insert that looks for conflicts.
func (c *change) copyRows(ctx context.Context, table string, columns []string, count int, row func(i int) []any) error {
	if count == 0 {
		return nil
	}
	if _, err := c.tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromSlice(count, func(i int) ([]any, error) { return row(i), nil })); err != nil {
		return fmt.Errorf("add to %s: %w", table, err)
	}
	return nil
}

// begin locks the ledger and takes the next version.
func (c *change) begin(ctx context.Context) (err error) {
	var (
		locking    pgx.Batch
		head       Head
		remembered bool // the ledger still knows this process's last change, so what it has cached holds
		deletions  int64
	)
	locking.Queue(`
		with head as (update ledger_head set version = greatest(version + 1, `+clockVersion+`) returning version)
		insert into ledger_versions select version, $1 from head`, postgres.Schema)
	// A statement of its own sees what the writer before this one committed.
	locking.Queue(headQuery+`, exists (select from ledger_versions where version = $1), user_key, (select coalesce(max(erased_at), 0) from erased_users),
		exists (select from products where top_parent is not null), fingerprint_deletions, coalesce(hourless_ids_until > now() - $2::interval, false)
		from ledger_head, boards_revision`, c.numbers.asOf, c.ledger.shop.ViewIDsKept).
		QueryRow(func(row pgx.Row) error {
			return row.Scan(append(head.fields(), &remembered, &c.userKey, &c.lastErasure, &c.hasFamilies, &deletions, &c.hasHourlessIDs)...)
		})
	if err := c.tx.SendBatch(ctx, &locking).Close(); err != nil {
		return fmt.Errorf("lock ledger: %w", err)
	}
	if err := postgres.CheckSchema(head.schema); err != nil {
		return err
	}
	if !remembered {
		if err := checkNotRestoring(ctx, c.tx); err != nil {
			return err
		}
	}
	c.numbers.begin(remembered)
	c.ledger.seen.begin(remembered, deletions)
	c.Definitions, err = c.ledger.definitionsAt(ctx, c.tx, head)
	c.version = head.Version
	c.delta = newDelta(c.ledger.placer(), c.Definitions)
	return err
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
