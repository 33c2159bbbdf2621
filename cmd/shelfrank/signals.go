package main

import (
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

type signalsCmd struct {
	List   signalsListCmd   `cmd:"" default:"withargs" help:"List the signals, with their event types and weights."`
	Add    signalsAddCmd    `cmd:"" help:"Count events of another type, as views are counted."`
	Remove signalsRemoveCmd `cmd:"" help:"Delete one of the shop's own signals, with its counts."`
}

func (*signalsCmd) Help() string {
	return `	shelfrank signals
	shelfrank signals add share --event-type PRODUCT_SHARED
	shelfrank weights set share=0.3`
}

type signalsListCmd struct {
	Format       string `enum:"table,json" default:"table" help:"table or json."`
	shopSettings `embed:""`
}

func (*signalsListCmd) Help() string { return "\tshelfrank signals list --format json" }

func (c *signalsListCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	shop, err := l.Definitions(ctx)
	if err != nil {
		return err
	}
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
	list := newTable(out)
	list.line("NAME\tEVENT TYPE\tWEIGHT\tKIND")
	for _, s := range signals {
		list.row(s.Name, s.EventType, s.Weight, either(s.Own, "own", "built in"))
	}
	return list.Flush()
}

type signalsAddCmd struct {
	Name         string `arg:"" help:"The name of its weight and its column, in lower case."`
	EventType    string `required:"" placeholder:"TYPE" help:"The eventType of its events."`
	shopSettings `embed:""`
}

func (*signalsAddCmd) Help() string {
	return `Add it before its events are sent: on Kafka, a type that is unknown is skipped.

	shelfrank signals add share --event-type PRODUCT_SHARED`
}

func (c *signalsAddCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := l.AddSignal(ctx, c.Name, c.EventType, actor()); err != nil {
		return err
	}
	fmt.Fprintf(out, "%s counts as %s. It gives no points until it has a weight: shelfrank weights set %[2]s=0.3\n", c.EventType, c.Name)
	return nil
}

type signalsRemoveCmd struct {
	Name            string `arg:"" help:"The signal's name."`
	confirmation    `embed:""`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (*signalsRemoveCmd) Help() string {
	return `Its counts go for good. To keep them and give no points, set its weight to 0.

	shelfrank signals remove share --yes`
}

func (c *signalsRemoveCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := l.RemoveSignal(ctx, c.Name, c.mode(), actor()); err != nil {
		return err
	}
	if err := c.say(out, "Removed", "remove", fmt.Sprintf("the signal %s, with its weight and all its counts", c.Name)); err != nil {
		return err
	}
	return c.refresh(ctx, out, "removing a signal")
}
