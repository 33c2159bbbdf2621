package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

type segmentsCmd struct {
	List   segmentsListCmd   `cmd:"" default:"withargs" help:"List the names and values that events have given, and the room that is left."`
	Remove segmentsRemoveCmd `cmd:"" help:"Free a wrong name or value. Its counts stay in the whole shop."`
}

func (*segmentsCmd) Help() string {
	return `A segment needs no set-up: it exists once an event names it.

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
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	shop, err := l.Definitions(ctx)
	if err != nil {
		return err
	}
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
	list := newTable(out)
	list.line("NAME\tVALUES")
	for _, name := range slices.Sorted(maps.Keys(values)) {
		list.row(name, strings.Join(values[name], ", "))
	}
	list.line(fmt.Sprintf("In use: %s and %s. Room left: %s and %s.", counted(len(values), "name"), counted(len(combinations), "combination"),
		counted(namesLeft, "name"), counted(combinationsLeft, "combination")))
	return list.Flush()
}

type segmentsRemoveCmd struct {
	Segment         string `arg:"" name:"name[:value]" help:"A name with all its values, or one value."`
	confirmation    `embed:""`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (*segmentsRemoveCmd) Help() string {
	return `It cannot be undone. Mend the sender first, since the next event that names the segment brings it back, empty.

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
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	combinations, err := l.RemoveSegment(ctx, label, c.mode(), actor())
	if err != nil {
		return err
	}
	what := fmt.Sprintf("%s from %s. The counts stay in the whole shop, and under the other names", label, counted(combinations, "combination"))
	if err := c.say(out, "Removed", "remove", what); err != nil {
		return err
	}
	return c.refresh(ctx, out, "removing a segment")
}
