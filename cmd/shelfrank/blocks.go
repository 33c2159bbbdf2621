package main

import (
	"context"
	"io"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

type blocksCmd struct {
	List    blocksListCmd    `cmd:"" default:"withargs" help:"List the blocked products."`
	Add     blocksAddCmd     `cmd:"" help:"Keep products off every board and list. Their events are still counted."`
	Remove  blocksRemoveCmd  `cmd:"" help:"Unblock products. They return with their full scores."`
	History blocksHistoryCmd `cmd:"" help:"Show who blocked and unblocked what, and when."`
}

func (*blocksCmd) Help() string {
	return `A change shows on every board and list within a second.

	shelfrank blocks add POST DOT
	shelfrank blocks remove DOT
	shelfrank blocks`
}

type blocksListCmd struct {
	shopSettings `embed:""`
}

func (c *blocksListCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		blocks, err := l.Blocks(ctx)
		if err != nil {
			return err
		}
		t := newTable(out)
		t.row("PRODUCT", "NAME", "BLOCKED", "BY")
		for _, b := range blocks {
			t.row(b.ProductID, orDash(b.ProductName), shopClock(b.At, l.Calendar.Zone), b.Actor)
		}
		return t.Flush()
	})
}

type blocksHistoryCmd struct {
	Limit        int `default:"100" help:"How many changes to show."`
	shopSettings `embed:""`
}

func (c *blocksHistoryCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		changes, err := l.Changes(ctx, max(c.Limit, 0), "block", "unblock")
		if err != nil {
			return err
		}
		t := newTable(out)
		t.row("WHEN", "ACTION", "PRODUCT", "BY")
		for _, change := range changes {
			t.row(shopClock(change.At, l.Calendar.Zone), change.Action, change.Subject, change.Actor)
		}
		return t.Flush()
	})
}

type blockTargets struct {
	Products     []string `arg:"" name:"product" sep:"none" help:"Product ids."`
	shopSettings `embed:""`
}

type (
	blocksAddCmd struct {
		blockTargets `embed:""`
	}
	blocksRemoveCmd struct {
		blockTargets `embed:""`
	}
)

func (c *blocksAddCmd) Run(ctx context.Context, out io.Writer) error {
	return c.set(ctx, out, true, "is blocked")
}

func (c *blocksRemoveCmd) Run(ctx context.Context, out io.Writer) error {
	return c.set(ctx, out, false, "is not blocked")
}

func (c blockTargets) set(ctx context.Context, out io.Writer, blocked bool, result string) error {
	for _, id := range c.Products {
		if err := event.CheckID(event.ProductID, id); err != nil {
			return usageError("%w", err)
		}
	}
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		t := newTable(out)
		for _, id := range c.Products {
			if err := l.SetBlocked(ctx, id, blocked, actor()); err != nil {
				return err
			}
			t.row(id, result)
		}
		return t.Flush()
	})
}
