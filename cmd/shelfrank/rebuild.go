package main

import (
	"context"
	"io"

	"github.com/shelfrank/shelfrank/internal/audit"
)

type rebuildCmd struct {
	auditSettings `embed:""`
	depthSettings `embed:""`
}

func (*rebuildCmd) Help() string {
	return `It is safe under traffic and needs no worker. While a board is being rebuilt, the API computes it from the ledger. It exits with 1 if a difference remains.

	shelfrank rebuild`
}

func (c *rebuildCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withAuditor(ctx, func(auditor audit.Auditor) error {
		found, err := auditor.Rebuild(ctx, int(c.Depth))
		if err != nil {
			return err
		}
		after, err := auditor.Verify(ctx)
		if err != nil {
			return err
		}
		if c.Format == "json" {
			return auditStatus(after, printJSON(out, struct {
				Found []audit.Finding `json:"foundBefore"`
				audit.Report
			}{found.Differences, after}))
		}
		t := newTable(out)
		printFindingRows(t, "DIFFERED IN", found.Differences, found.DifferenceCount)
		t.line("Made every board again.")
		if err := t.Flush(); err != nil {
			return err
		}
		return auditStatus(after, printAudit(out, after, "the ledger no longer holds the data to repair that, so restore a backup"))
	})
}
