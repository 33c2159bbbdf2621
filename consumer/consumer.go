// Package consumer books the events that arrive on Kafka, and keeps the live boards up to date.
//
// Positions are stored in the ledger, in the transaction that books their records. Kafka's own
// offsets are committed afterwards, only for lag tools. Whenever anything is in doubt, the
// consumer starts a new session from the stored positions.
package consumer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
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
	// SessionTimeout is how long a dead member's partitions wait. If 0, it is the first of sessionTimeouts
	// that the brokers allow.
	SessionTimeout time.Duration

	client atomic.Pointer[kgo.Client]
}

// sessionTimeouts start at the least that brokers allow by default, since a needless rebalance is harmless.
// A broker that refuses one does not say what it would take.
var sessionTimeouts = []time.Duration{
	6 * time.Second, 10 * time.Second, 20 * time.Second, 30 * time.Second, 45 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute,
}

// trouble holds what keeps this process from reading Kafka, or any part of it.
var trouble = ops.Trouble{Task: "read Kafka"}

// errStartAgain ends a session that has not failed, but whose positions are out of date.
var errStartAgain = errors.New("the partitions have changed")

// Run consumes until ctx ends, and then books what it holds. It outlasts any outage.
func (c *Consumer) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	defer tasks.Wait()
	tasks.Go(func() { live.Projector{Mirror: mirror.New(c.Ledger, mirror.Overall), Store: c.Live}.Run(ctx) })
	tasks.Go(func() { c.Ledger.RunUpkeep(ctx) })

	defer trouble.Forget()
	for refusals := 0; ; {
		timeout := cmp.Or(c.SessionTimeout, sessionTimeouts[refusals%len(sessionTimeouts)])
		switch err := c.consume(ctx, timeout); {
		case ctx.Err() != nil:
			return
		case errors.Is(err, kerr.InvalidSessionTimeout):
			if refusals++; c.SessionTimeout == 0 && refusals < len(sessionTimeouts) {
				slog.InfoContext(ctx, "the brokers refuse this session timeout; trying a longer one", "timeout", timeout)
				continue
			}
			trouble.Note(ctx, fmt.Errorf("the brokers refuse a session timeout of %s: set --kafka-session-timeout "+
				"between their group.min.session.timeout.ms and group.max.session.timeout.ms", timeout))
		case errors.Is(err, errStartAgain) || errors.Is(err, ledger.ErrFenced):
			slog.WarnContext(ctx, "starting again from the stored positions", "cause", err)
		default:
			trouble.Note(ctx, err)
		}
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
