package importer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/ops"
)

var errNotOurTurn = errors.New("another import of orders is running")

// inTurn runs work while no other import of orders does. An import is compared with
// the orders that are booked, so two that ran at once could disagree and not be refused.
func (im *Importer) inTurn(ctx context.Context, work func(context.Context) error) error {
	for tries := 0; ; tries++ {
		if err := im.tryTurn(ctx, work); !errors.Is(err, errNotOurTurn) {
			return err
		}
		if tries == 0 {
			slog.InfoContext(ctx, "waiting for another import of orders to end")
		}
		if err := ops.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// tryTurn takes a lock that lasts for a transaction, which works behind PgBouncer and ends with a process that dies or freezes.
func (im *Importer) tryTurn(ctx context.Context, work func(context.Context) error) error {
	tx, err := im.Pool.Begin(ctx)
	if err != nil {
		return fmt.Errorf("wait for other imports: %w", err)
	}
	defer func() { _ = tx.Rollback(ctx) }() // if this fails, the lock goes with the connection
	var locked bool
	if err := tx.QueryRow(ctx, `
		select pg_try_advisory_xact_lock(hashtext('shelfrank import of orders'))
		from set_config('idle_in_transaction_session_timeout', '1min', true)`).Scan(&locked); err != nil {
		return fmt.Errorf("wait for other imports: %w", err)
	}
	if !locked {
		return errNotOurTurn
	}
	return whileKeptAlive(ctx, tx, work)
}

// whileKeptAlive keeps tx from timing out while work runs, and stops work if tx ends all the same.
func whileKeptAlive(ctx context.Context, tx pgx.Tx, work func(context.Context) error) error {
	working, stop := context.WithCancel(ctx)
	defer stop()
	done := make(chan error, 1)
	go func() { done <- work(working) }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(10 * time.Second):
			if _, err := tx.Exec(ctx, `select`); err != nil {
				stop()
				<-done
				return fmt.Errorf("keep other imports waiting: %w", err)
			}
		}
	}
}
