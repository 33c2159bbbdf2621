package main

import (
	"context"
	"log/slog"

	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
)

// role is the consumer or the worker.
type role interface {
	Run(context.Context)
	Ready(context.Context) error
}

// runRole serves the operations port from the start, and runs r once the ledger is there.
func runRole(ctx context.Context, opsAddr string, l *ledger.Ledger, r role) error {
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return ops.Serve(serving, opsAddr, r.Ready) })
	group.Go(func() error {
		defer stopServing()
		if err := l.Await(running); err != nil && running.Err() == nil {
			return err
		}
		slog.InfoContext(ctx, "running", "timezone", l.Calendar.Zone.String(), "version", version)
		r.Run(running)
		return nil
	})
	return group.Wait()
}
