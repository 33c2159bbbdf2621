package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/audit"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/live"
)

type verifyCmd struct {
	auditSettings `embed:""`
}

type auditSettings struct {
	Limit             uint   `default:"100" help:"How many differences to list; 0 for all. The rest are only counted."`
	Format            string `enum:"table,json" default:"table" help:"table or json."`
	shopSettings      `embed:""`
	namespaceSettings `embed:""`
	redisSettings     `embed:""`
}

func (*verifyCmd) Help() string {
	return `It changes nothing and is safe under traffic. It exits with 1 if anything differs or could not be checked. A board that is only waiting for its next refresh does not count as a difference.

	shelfrank verify
	shelfrank verify --limit 0 --format json > differences.json`
}

func (c *verifyCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withAuditor(ctx, func(auditor audit.Auditor) error {
		report, err := auditor.Verify(ctx)
		if err != nil {
			return err
		}
		if c.Format == "json" {
			return auditStatus(report, printJSON(out, report))
		}
		return auditStatus(report, printAudit(out, report, "shelfrank rebuild repairs what the ledger still has the data for"))
	})
}

func (s auditSettings) withAuditor(ctx context.Context, do func(audit.Auditor) error) error {
	rdb, err := s.Redis.Client()
	if err != nil {
		return usageError("%w", err)
	}
	defer func() { _ = rdb.Close() }()
	return s.withLedger(ctx, func(l *ledger.Ledger) error {
		return do(audit.Auditor{Ledger: l, Live: live.New(rdb, s.Namespace.redisPrefix()), Limit: int(s.Limit)})
	})
}

func auditStatus(report audit.Report, err error) error {
	if err == nil && !report.Passed() {
		return &exitError{status: exitFailed}
	}
	return err
}

func printAudit(out io.Writer, r audit.Report, advice string) error {
	const waitingShown = 10
	t := newTable(out)
	printFindingRows(t, "DIFFERS IN", r.Differences, r.DifferenceCount)
	printFindingRows(t, "NOT CHECKED", r.Unchecked, len(r.Unchecked))
	printFindingRows(t, "WAITING IN", r.Waiting[:min(len(r.Waiting), waitingShown)], len(r.Waiting))
	t.line(fmt.Sprintf("Checked %s, %s, %s and %s.", counted(r.Products, "product"), counted(r.Buckets, "bucket"),
		counted(r.LiveBoards, "live board"), counted(r.PublishedBoards, "published board")))
	switch {
	case r.DifferenceCount > 0:
		t.line(fmt.Sprintf("Found %s: %s.", counted(r.DifferenceCount, "difference"), advice))
	case !r.Passed():
		t.line("No differences in what could be checked.")
	default:
		t.line("No differences.")
	}
	return t.Flush()
}

func printFindingRows(t table, heading string, findings []audit.Finding, total int) {
	if total == 0 {
		return
	}
	t.row(heading, "OF", "PRODUCT", "DETAIL")
	for _, f := range findings {
		t.row(f.Place, f.Subject, cmp.Or(f.ProductID, "-"), f.Detail)
	}
	if total > len(findings) {
		t.line(fmt.Sprintf("and %d more", total-len(findings)))
	}
	t.line("")
}
