package main

import (
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type signalsCmd struct {
	List   signalsListCmd   `cmd:"" default:"withargs" help:"List the signals, with their event types and weights."`
	Add    signalsAddCmd    `cmd:"" help:"Add a signal: a new event type that is counted as views are."`
	Remove signalsRemoveCmd `cmd:"" help:"Delete one of the shop's own signals, with its counts."`
}

func (*signalsCmd) Help() string {
	return `A signal is a kind of event that is counted for each product, such as a view, a like or a cart.

	shelfrank signals
	shelfrank signals add share --event-type PRODUCT_SHARED
	shelfrank weights set share=0.3`
}

type signalsListCmd struct {
	Format       string `enum:"table,json" default:"table" help:"table or json."`
	shopSettings `embed:""`
}

func (*signalsListCmd) Help() string { return "\tshelfrank signals list --format json" }

func (c *signalsListCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withDefinitions(ctx, func(_ *ledger.Ledger, shop *ledger.Definitions) error {
		type weighted struct {
			ranking.Signal
			Weight ranking.Decimal `json:"weight"`
		}
		var signals []weighted
		for _, s := range shop.Signals {
			signals = append(signals, weighted{s, shop.Weights[s.Name]})
		}
		if c.Format == "json" {
			return printJSON(out, signals)
		}
		t := newTable(out)
		t.row("NAME", "EVENT TYPE", "WEIGHT", "KIND")
		for _, s := range signals {
			t.row(s.Name, s.EventType, s.Weight, either(s.Own, "own", "built in"))
		}
		return t.Flush()
	})
}

type signalsAddCmd struct {
	Name         string `arg:"" help:"The signal's name, in lower case. Its weight and its CSV column have this name too."`
	EventType    string `required:"" placeholder:"TYPE" help:"The eventType of its events."`
	shopSettings `embed:""`
}

func (*signalsAddCmd) Help() string {
	return `Add the signal before you send its events, because consumers skip events of an unknown type.

	shelfrank signals add share --event-type PRODUCT_SHARED`
}

func (c *signalsAddCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		if err := l.AddSignal(ctx, c.Name, c.EventType, actor()); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s counts as %s. It gives no points until it has a weight: shelfrank weights set %[2]s=0.3\n", c.EventType, c.Name)
		return nil
	})
}

type signalsRemoveCmd struct {
	Name            string `arg:"" help:"The signal's name."`
	confirmation    `embed:""`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (*signalsRemoveCmd) Help() string {
	return `The signal's counts are deleted for good. To keep them but give no points, set its weight to 0 instead.

	shelfrank signals remove share --yes`
}

func (c *signalsRemoveCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		if err := l.RemoveSignal(ctx, c.Name, c.mode(), actor()); err != nil {
			return err
		}
		if err := c.report(out, "Removed", "remove", fmt.Sprintf("the signal %s, with its weight and all its counts", c.Name)); err != nil {
			return err
		}
		return c.refresh(ctx, out, "removing a signal")
	})
}
