// Package consumer books the events that arrive on Kafka, and keeps the live boards up to date.
//
// Positions are stored in the ledger, in the transaction that books their records. Kafka's own
// offsets are committed afterwards, only for lag tools. Whenever anything is in doubt, the
// consumer starts a new session from the stored positions.
package consumer

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ops"
	"github.com/shelfrank/shelfrank/internal/records"
)

// Consumer is the consumer role. Any number may run in one group.
type Consumer struct {
	Ledger  *ledger.Ledger
	Live    *live.Store
	Kafka   []kgo.Opt
	Group   string
	Topics  []string
	Decoder records.Decoder

	client atomic.Pointer[kgo.Client]
}

// Run consumes until ctx ends, and then books what it holds. It outlasts any outage.
func (c *Consumer) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	tasks.Go(func() { live.Projector{Mirror: mirror.New(c.Ledger, mirror.Overall), Store: c.Live}.Run(ctx) })
	tasks.Go(func() { c.Ledger.KeepUp(ctx) })

	for {
		err := c.consume(ctx)
		if ctx.Err() != nil {
			return
		}
		slog.WarnContext(ctx, "starting again from the stored positions", "cause", err)
		if ops.Sleep(ctx, 500*time.Millisecond) != nil {
			return
		}
	}
}

// Ready returns nil while the consumer can book.
func (c *Consumer) Ready(ctx context.Context) error {
	if err := c.Ledger.Ready(ctx); err != nil {
		return err
	}
	if client := c.client.Load(); client == nil || client.Ping(ctx) != nil {
		return errors.New("cannot reach Kafka")
	}
	return nil
}
