package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type segmentsCmd struct {
	List   segmentsListCmd   `cmd:"" default:"withargs" help:"List the segment names and values in use, and how many more fit."`
	Remove segmentsRemoveCmd `cmd:"" help:"Remove a wrong name or value. Its events still count for the whole shop."`
}

func (*segmentsCmd) Help() string {
	return `A segment is a part of the shop, such as a market or a channel. It needs no set-up: it exists once an event names it.

	shelfrank segments
	shelfrank top --segment market:de
	shelfrank segments remove market:DE`
}

type segmentsListCmd struct {
	Format       string `enum:"table,json" default:"table" help:"table or json."`
	shopSettings `embed:""`
}

func (*segmentsListCmd) Help() string { return "\tshelfrank segments list --format json" }

func (c *segmentsListCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withDefinitions(ctx, func(_ *ledger.Ledger, shop *ledger.Definitions) error {
		values, combinations := map[string][]string{}, map[ranking.Segment]bool{}
		for _, label := range shop.Segments.Labels() {
			values[label.Name] = append(values[label.Name], label.Value)
		}
		for _, combination := range shop.Segments.All() {
			if combination.Kept != "" {
				combinations[combination.Kept] = true
			}
		}
		namesLeft, combinationsLeft := ranking.MaxSegmentNames-len(values), ranking.MaxCombinations-len(combinations)
		if c.Format == "json" {
			return printJSON(out, map[string]any{"segments": values, "combinations": len(combinations), "namesLeft": namesLeft, "combinationsLeft": combinationsLeft})
		}
		t := newTable(out)
		t.row("NAME", "VALUES")
		for _, name := range slices.Sorted(maps.Keys(values)) {
			t.row(name, strings.Join(values[name], ", "))
		}
		t.line(fmt.Sprintf("In use: %s and %s. Room left: %s and %s.", counted(len(values), "name"), counted(len(combinations), "combination"),
			counted(namesLeft, "name"), counted(combinationsLeft, "combination")))
		return t.Flush()
	})
}

type segmentsRemoveCmd struct {
	Segment         string `arg:"" name:"name[:value]" help:"A name such as market, to remove all its values, or one value such as market:DE."`
	confirmation    `embed:""`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (*segmentsRemoveCmd) Help() string {
	return `It cannot be undone. Fix the sender first, because the next event that names the segment creates it again, without its old counts.

	shelfrank segments remove market:DE
	shelfrank segments remove session --yes`
}

func (c *segmentsRemoveCmd) Run(ctx context.Context, out io.Writer) (err error) {
	label := ranking.Label{Name: c.Segment}
	if strings.Contains(c.Segment, ":") {
		if label, err = ranking.ParseLabel(c.Segment); err != nil {
			return usageError("the segment %w", err)
		}
	}
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		combinations, err := l.RemoveSegment(ctx, label, c.mode(), actor())
		if err != nil {
			return err
		}
		what := fmt.Sprintf("%s from %s. The counts stay in the whole shop, and under the other names", label, counted(combinations, "combination"))
		if err := c.report(out, "Removed", "remove", what); err != nil {
			return err
		}
		return c.refresh(ctx, out, "removing a segment")
	})
}
