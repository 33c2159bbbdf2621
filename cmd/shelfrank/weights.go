package main

import (
	"context"
	"io"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ledger"
)

type weightsCmd struct {
	Show weightsShowCmd `cmd:"" default:"withargs" help:"Show the weights and their recent changes."`
	Set  weightsSetCmd  `cmd:"" help:"Change weights. Every board uses them, past ones too, without reading the events again."`
}

func (*weightsCmd) Help() string {
	return `Points = view x views + like x likes + the sum over orders of (order + amount x log10(net amount + 1)).
Each other signal, such as cart, adds its weight x its count.
A daily score adds carryOver x the points of the day before.

	shelfrank weights
	shelfrank top --period weekly --weights view=0.05,order=1
	shelfrank weights set view=0.05 order=1`
}

type weightsShowCmd struct {
	shopSettings `embed:""`
}

func (c *weightsShowCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withDefinitions(ctx, func(l *ledger.Ledger, shop *ledger.Definitions) error {
		changes, err := l.Changes(ctx, changesShown, "weights")
		if err != nil {
			return err
		}
		t := newTable(out)
		t.line(shop.Weights.String())
		printChanges(t, changes, l.Calendar.Zone, "TO")
		return t.Flush()
	})
}

type weightsSetCmd struct {
	Changes         []string `arg:"" placeholder:"NAME=VALUE" help:"NAME is amount, carryOver or a signal such as view, like, order or cart. VALUE has up to four decimals. Weights that you leave out keep their values."`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (c *weightsSetCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		weights, err := l.SetWeights(ctx, strings.Join(c.Changes, ","), actor())
		if err != nil {
			return err
		}
		if _, err := io.WriteString(out, weights.String()+"\n"); err != nil {
			return err
		}
		return c.refresh(ctx, out, "a change of weights")
	})
}
