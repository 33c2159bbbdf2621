package main

import (
	"context"
	"io"
	"time"

	"github.com/shelfrank/shelfrank/internal/event"
)

type blocksCmd struct {
	List    blocksListCmd    `cmd:"" default:"withargs" help:"List the blocked products."`
	Add     blocksAddCmd     `cmd:"" help:"Block products. They are still counted."`
	Remove  blocksRemoveCmd  `cmd:"" help:"Let products back, with their scores."`
	History blocksHistoryCmd `cmd:"" help:"Show who blocked and unblocked what, and when."`
}

func (*blocksCmd) Help() string {
	return `Every board follows within a second.

	shelfrank blocks add POST DOT
	shelfrank blocks remove DOT
	shelfrank blocks`
}

type blocksListCmd struct {
	shopSettings `embed:""`
}

func (c *blocksListCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	blocks, err := l.Blocks(ctx)
	if err != nil {
		return err
	}
	table := newTable(out)
	table.row("PRODUCT", "NAME", "BLOCKED", "BY")
	for _, b := range blocks {
		table.row(b.ProductID, orDash(b.ProductName), b.At.In(l.Calendar.Zone).Format(time.DateTime), b.Actor)
	}
	return table.Flush()
}

type blocksHistoryCmd struct {
	Limit        int `default:"100" help:"How many changes to show."`
	shopSettings `embed:""`
}

func (c *blocksHistoryCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	changes, err := l.Changes(ctx, max(c.Limit, 0), "block", "unblock")
	if err != nil {
		return err
	}
	table := newTable(out)
	table.row("WHEN", "ACTION", "PRODUCT", "BY")
	for _, change := range changes {
		table.row(change.At.In(l.Calendar.Zone).Format(time.DateTime), change.Action, change.Subject, change.Actor)
	}
	return table.Flush()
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
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	table := newTable(out)
	for _, id := range c.Products {
		if err := l.SetBlocked(ctx, id, blocked, actor()); err != nil {
			return err
		}
		table.row(id, result)
	}
	return table.Flush()
}
