package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/runs"
)

type runsCmd struct {
	ID           string `arg:"" optional:"" name:"run" help:"The start of a run's id, or a workflow id. Shows the steps of that run."`
	Workflow     string `placeholder:"TYPE" help:"Only runs of this workflow, such as WeeklyRanking."`
	Status       string `enum:"any,running,done,failed,cancelled" default:"any" help:"Only runs that are running, done, failed or cancelled."`
	Limit        uint   `default:"20" help:"How many of the newest runs to list; 0 for all."`
	Format       string `enum:"table,json" default:"table" help:"table or json."`
	shopSettings `embed:""`
}

func (*runsCmd) Help() string {
	return `Runs are recorded in PostgreSQL, so they are still listed after Temporal has deleted its history. A run whose step is being retried is listed as running, with that step's error.

	shelfrank runs --status failed
	shelfrank runs 019b7d41-5c1e`
}

func (c *runsCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		filter := runs.Filter{ID: c.ID, Workflow: c.Workflow, Status: runs.Status(either(c.Status == "any", "", c.Status)), Limit: int(c.Limit)}
		if c.ID != "" {
			filter.Limit = 2
		}
		records := runs.Store{Pool: l.Pool()}
		found, err := records.List(ctx, filter)
		switch {
		case err != nil:
			return fmt.Errorf("read runs: %w", err)
		case c.ID == "" && c.Format == "json":
			return printJSON(out, found)
		case c.ID == "":
			t := newTable(out)
			printRuns(t, found, l.Calendar.Zone)
			return t.Flush()
		case len(found) == 0:
			return fmt.Errorf("no run has the id %q", c.ID)
		case len(found) > 1 && found[0].WorkflowID != c.ID: // a workflow id stands for its newest run
			return usageError("more than one run's id starts with %q", c.ID)
		}

		steps, err := records.Steps(ctx, found[0].ID)
		if err != nil {
			return fmt.Errorf("read steps: %w", err)
		}
		if c.Format == "json" {
			return printJSON(out, struct {
				runs.Run
				Steps []runs.Step `json:"steps"`
			}{found[0], steps})
		}
		t := newTable(out)
		printRuns(t, found[:1], l.Calendar.Zone)
		t.line("")
		t.row("STEP", "STATUS", "ATTEMPTS", "TOOK", "READ", "WRITTEN", "LAST ERROR")
		for _, s := range steps {
			t.row(s.Name, s.Status, s.Attempts, took(s.Started, s.Finished), s.RowsRead, s.RowsWritten, s.Error)
		}
		return t.Flush()
	})
}

func printRuns(t table, found []runs.Run, zone *time.Location) {
	t.row("RUN", "WORKFLOW", "SUBJECT", "STATUS", "STARTED", "TOOK", "ERROR")
	for _, r := range found {
		t.row(r.ID, r.Workflow, r.Subject, r.Status, shopClock(r.Started, zone), took(r.Started, r.Finished), r.Error)
	}
}

func took(started time.Time, finished *time.Time) string {
	if finished == nil {
		return "-"
	}
	return finished.Sub(started).Round(time.Millisecond).String()
}
