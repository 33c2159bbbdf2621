package main

import (
	"context"
	"io"
	"os/user"
	"strings"
	"time"
)

type weightsCmd struct {
	Show weightsShowCmd `cmd:"" default:"withargs" help:"Show the weights and their last changes."`
	Set  weightsSetCmd  `cmd:"" help:"Change weights. Every board follows, and no event is replayed."`
}

func (*weightsCmd) Help() string {
	return `Points = view x views + like x likes + the sum over orders of (order + amount x log10(net amount + 1)).
Each further signal, such as cart, adds its weight x its count.
A daily score adds carryOver x the points of the day before.

	shelfrank weights
	shelfrank top --period weekly --weights view=0.05,order=1
	shelfrank weights set view=0.05 order=1`
}

type weightsShowCmd struct {
	shopSettings `embed:""`
}

func (c *weightsShowCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	shop, err := l.Definitions(ctx)
	if err != nil {
		return err
	}
	changes, err := l.Changes(ctx, 20, "weights")
	if err != nil {
		return err
	}
	table := newTable(out)
	table.line(shop.Weights.String())
	for i, change := range changes {
		if i == 0 {
			table.line("\nCHANGED\tBY\tTO")
		}
		table.row(change.At.In(l.Calendar.Zone).Format(time.DateTime), change.Actor, change.Subject)
	}
	return table.Flush()
}

type weightsSetCmd struct {
	Changes         []string `arg:"" placeholder:"NAME=VALUE" help:"A signal's name, such as view, like, order or cart, or else amount or carryOver, with up to four decimals. The others stay."`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (c *weightsSetCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	weights, err := l.SetWeights(ctx, strings.Join(c.Changes, ","), actor())
	if err != nil {
		return err
	}
	if _, err := io.WriteString(out, weights.String()+"\n"); err != nil {
		return err
	}
	return c.refresh(ctx, out, "a change of weights")
}

// actor names who is at the command line, for the record of changes.
func actor() string {
	if account, err := user.Current(); err == nil {
		return "command line, as " + account.Username
	}
	return "command line"
}
