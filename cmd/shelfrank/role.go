package main

import (
	"context"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"

	"github.com/shelfrank/shelfrank/consumer"
	"github.com/shelfrank/shelfrank/internal/health"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/worker"
)

// role is the consumer or the worker.
type role interface {
	Run(context.Context)
	Ready(context.Context) error
}

// runRole serves the operations port and the health gauges from the start, and runs r once the ledger is there.
func runRole(ctx context.Context, opsAddr string, l *ledger.Ledger, r role) error {
	checker, name := health.Checker{Ledger: l}, "consumer"
	switch r := r.(type) {
	case *consumer.Consumer:
		// A client of its own measures the lag even while the consumer's is blocked.
		kafka, err := kgo.NewClient(r.Kafka...)
		if err != nil {
			return usageError("kafka: %w", err)
		}
		defer kafka.Close()
		checker.Live, checker.Kafka, checker.Topics, checker.Group = r.Live, kafka, r.Topics, r.Group
	case *worker.Worker:
		name = "worker"
		checker.Temporal, checker.Namespace = r.Temporal, r.Namespace
	}

	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return ops.Serve(serving, opsAddr, r.Ready) })
	group.Go(func() error { health.ShareTroubles(running, l, name); return nil })
	group.Go(func() error { exportHealth(running, checker); return nil })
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

// exportHealth keeps the health gauges up to date until ctx ends. A process has one set of them.
func exportHealth(ctx context.Context, checker health.Checker) {
	monitor := &health.Monitor{Checker: checker}
	if err := prometheus.Register(monitor); err != nil {
		slog.WarnContext(ctx, "not exporting health gauges", "error", err)
		return
	}
	defer prometheus.Unregister(monitor)
	monitor.Run(ctx)
}
