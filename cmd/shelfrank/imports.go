package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
)

type importsCmd struct {
	List importsListCmd `cmd:"" default:"withargs" help:"List the imports, oldest first."`
	Undo importsUndoCmd `cmd:"" help:"Take back everything that an import added. Its files can then be imported again."`
}

type importsListCmd struct {
	Format       string `enum:"table,json" default:"table" help:"table or json."`
	shopSettings `embed:""`
}

func (*importsListCmd) Help() string { return "\tshelfrank imports list --format json" }

func (c *importsListCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		imports, err := (&importer.Importer{Pool: l.Pool(), Ledger: l}).List(ctx)
		if err != nil {
			return err
		}
		if c.Format == "json" {
			return printJSON(out, imports)
		}
		t := newTable(out)
		t.row("ID", "KIND", "STATE", "STARTED", "EVENTS", "DUPLICATES", "REJECTED", "FILES")
		for _, i := range imports {
			t.row(i.ID, i.Kind, i.State, i.StartedAt.In(l.Calendar.Zone).Format("2006-01-02 15:04"), i.Events, i.Duplicates, i.Rejected, filesOf(i))
		}
		return t.Flush()
	})
}

func filesOf(i importer.Import) string {
	if len(i.Files) == 1 {
		return i.Files[0]
	}
	return fmt.Sprintf("%s and %d more", i.Files[0], len(i.Files)-1)
}

type importsUndoCmd struct {
	ID              string `arg:"" help:"An import's id, or last for the newest import that has not been undone."`
	confirmation    `embed:""`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (*importsUndoCmd) Help() string {
	return `An event that also came from Kafka or from another import is kept. If the command is interrupted, run it again.

	shelfrank imports undo last
	shelfrank imports undo 12 --yes`
}

func (c *importsUndoCmd) Validate() error {
	if _, err := strconv.ParseUint(c.ID, 10, 31); err != nil && c.ID != "last" && c.ID != "" {
		return fmt.Errorf("%q is neither an import's id nor last", c.ID)
	}
	return nil
}

func (c *importsUndoCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		imports := &importer.Importer{Pool: l.Pool(), Ledger: l}
		all, err := imports.List(ctx)
		if err != nil {
			return err
		}
		slices.Reverse(all)
		at := slices.IndexFunc(all, func(i importer.Import) bool {
			return strconv.Itoa(i.ID) == c.ID || c.ID == "last" && i.State != importer.Undone
		})
		switch {
		case at < 0 && c.ID == "last":
			return errors.New("there is no import left to undo")
		case at < 0:
			return fmt.Errorf("there is no import %s: see shelfrank imports list", c.ID)
		case all[at].State == importer.Undone:
			fmt.Fprintf(out, "Import %s is already undone.\n", c.ID)
			return nil
		}
		removed, err := imports.Undo(ctx, all[at].ID, c.mode())
		if err != nil {
			return err
		}
		what := fmt.Sprintf("import %d (%s): %s, %s, %s, the names or catalog fields of %s, and %s", all[at].ID, filesOf(all[at]),
			viewsAndSignals(removed), counted(removed.Likes, "like"), counted(removed.Orders, "order"),
			counted(removed.Products, "product"), counted(removed.DeadLetters, "dead letter"))
		if err := c.report(out, "Withdrew", "withdraw", what); err != nil {
			return err
		}
		if removed.NotRestored > 0 {
			fmt.Fprintf(out, "Not restored: fields of %s, which keep this import's values. Earlier values are kept for %d imports; import the right ones.\n",
				counted(removed.NotRestored, "product"), facts.ImportsKept)
		}
		return c.refresh(ctx, out, "undoing an import")
	})
}
