package main

import (
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type mappingCmd struct {
	List mappingListCmd `cmd:"" default:"1" help:"List the presets."`
	Show mappingShowCmd `cmd:"" help:"Print a preset's mapping file."`
	Try  mappingTryCmd  `cmd:"" help:"Show the events that a mapping makes of a sample: files, or the newest records of a topic."`
}

type mappingListCmd struct{}

func (*mappingListCmd) Run(out io.Writer) error {
	list := newTable(out)
	for _, name := range mapping.Presets() {
		preset, err := mapping.Preset(name)
		if err != nil {
			return err
		}
		list.row(name, preset.Description())
	}
	return list.Flush()
}

type mappingShowCmd struct {
	Preset string `arg:"" help:"The preset's name."`
}

func (*mappingShowCmd) Help() string { return "\tshelfrank mapping show segment > my-shop.yaml" }

func (c *mappingShowCmd) Run(out io.Writer) error {
	text, err := mapping.PresetText(c.Preset)
	if err != nil {
		return usageError("%w", err)
	}
	_, err = out.Write(text)
	return err
}

type mappingTryCmd struct {
	Products     bool              `help:"Read the sample as import products would."`
	SignalType   []string          `sep:"none" placeholder:"TYPE" help:"The event type of one of the shop's own signals. Repeat it for each."`
	RecordHeader map[string]string `mapsep:"none" placeholder:"NAME=VALUE" help:"A Kafka header for every JSON record."`
	Timezone     timezone          `env:"SHELFRANK_TIMEZONE" default:"UTC" placeholder:"ZONE" help:"Shop time, for times without an offset."`
	fileFlags    `embed:""`
	topicFlags   `embed:""`
}

func (*mappingTryCmd) Help() string {
	return `Prints one event a line in shelfrank's own shape, with the rejections in their places, and a summary.
A JSON record without a time is shown without one: Kafka and HTTP give it theirs, and an import rejects it.

	shelfrank mapping try --preset shopify orders_export.csv
	shelfrank mapping try clicks.csv --type-value share=PRODUCT_SHARED --signal-type PRODUCT_SHARED
	shelfrank mapping try --mapping my-shop.yaml --topic shop-events --last 5 --show-records`
}

func (c *mappingTryCmd) Run(ctx context.Context, out io.Writer) error {
	kind := importer.Events
	if c.Products {
		kind = importer.Products
	}
	q, err := c.request(kind)
	if err != nil {
		return err
	}
	calendar, err := ranking.NewCalendar(string(c.Timezone))
	if err != nil {
		return usageError("%w", err)
	}
	trial := importer.Trial{
		Calendar: calendar, OwnTypes: c.SignalType, Headers: c.RecordHeader,
		Event:     func(e *event.Event) { fmt.Fprintf(out, "%s\n", e.Draft(calendar.Zone).JSON()) },
		Rejection: func(r importer.Rejection) { fmt.Fprintln(out, "rejected:", r) },
	}
	if err := q.Mapping.CheckTypes(trial.Shop()); err != nil {
		return usageError("%w. This command asks no database, so name an added type with --signal-type", err)
	}
	if c.Topic {
		return c.tryTopics(ctx, out, c.Files, q.Mapping, trial)
	}
	report, err := importer.Try(ctx, q, trial)
	if err != nil {
		return err
	}
	fmt.Fprintln(out)
	printCount(out, report.Events.Total(), "valid")
	printFindings(out, report)
	return rejectedStatus(report)
}
