package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/shelfrank/shelfrank/bench/baseline"
	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
	"github.com/shelfrank/shelfrank/bench/seed"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// importOrders is compareImports for the 541,909 real order lines of the Online Retail data set.
// The boards are by units, the one measure that needs no duplicate rule.
func (b *bench) importOrders(ctx context.Context) error {
	const work = "import of the real orders"
	files, err := filepath.Glob(filepath.Join(b.orders, "*.csv"))
	if len(files) == 0 {
		b.Skipped(work, "give their folder with -orders")
		return err
	}
	files = files[:min(len(files), max(10, int(float64(len(files))*b.scale)))]
	return b.compareImports(ctx, importJob{
		work: fmt.Sprintf("%s, in %d files", work, len(files)), files: files, baseline: baseline.RetailImport, target: 0.7,
		first: "2010-12-09", last: "2011-12-09", by: "units",
		flags: []string{
			"--type=ORDER_CREATED", "--column=orderId=InvoiceNo", "--column=productId=StockCode", "--column=productName=Description",
			"--column=quantity=Quantity", "--column=occurredAt=InvoiceDate", "--column=unitPrice=UnitPrice",
		},
	})
}

// importViews is compareImports for a CSV file of 10M views over 100,000 products and 30 days, in no order.
func (b *bench) importViews(ctx context.Context) error {
	views, source := b.size(10_000_000), seed.Traffic{Products: b.size(100_000), PastDays: 30}.Source()
	file, today := filepath.Join(b.scratch, "views.csv"), ranking.Date(source.Now)
	if err := seed.WriteFile(file, seed.ViewColumns, source.Events(views), seed.ViewCSV); err != nil {
		return err
	}
	return b.compareImports(ctx, importJob{
		work: "import of " + report.Count(views) + " views", files: []string{file}, baseline: baseline.ViewsImport, target: 2,
		first: (today - 40).String(), last: today.String(), by: "score", flags: []string{"--type=PRODUCT_VIEWED"},
	})
}

var formatImports = &report.Table{
	Title:   "Imports by format: from the start of the process to its exit",
	Columns: []string{"work", "file", "time", "peak resident memory"},
}

func (b *bench) importWorkbook(ctx context.Context) error {
	return b.importFormat(ctx, "xlsx", seed.WriteWorkbook)
}

func (b *bench) importParquet(ctx context.Context) error {
	return b.importFormat(ctx, "parquet", seed.WriteParquet)
}

// importFormat imports 1M order lines of 20,000 products and 30 days, from that format and from CSV, each into
// an empty shop. PostgreSQL reads neither format, so its COPY of the CSV file only checks the boards.
func (b *bench) importFormat(ctx context.Context, extension string, write func(string, []seed.OrderLine) error) error {
	const mostRowsOfASheet = 1<<20 - 1
	source := seed.Traffic{Products: b.size(20_000), PastDays: 30}.Source()
	lines, today := slices.Collect(source.OrderLines(min(b.size(1_000_000), mostRowsOfASheet))), ranking.Date(source.Now)
	plain, other := filepath.Join(b.scratch, "orders.csv"), filepath.Join(b.scratch, "orders."+extension)
	if err := errors.Join(seed.WriteFile(plain, seed.OrderColumns, slices.Values(lines), seed.OrderCSV), write(other, lines)); err != nil {
		return err
	}
	job := importJob{
		work: report.Count(len(lines)) + " order lines", files: []string{plain}, baseline: baseline.OrdersImport,
		first: (today - 40).String(), last: today.String(), by: "units", flags: []string{"--type=ORDER_CREATED"},
	}
	want, err := job.throughCopy(ctx, b.Rig)
	if err != nil {
		return err
	}
	for _, file := range []string{other, plain} {
		job.files = []string{file}
		runs, err := inTurns(b.runs, func() (imported, error) {
			i, err := withShop(ctx, b, rig.Empty, func(shop *rig.Shop) (imported, error) { return job.throughShop(ctx, shop) })
			return i, cmp.Or(err, i.top.Check(want.top))
		})
		info, statErr := os.Stat(file)
		if err := errors.Join(err, statErr); err != nil {
			return err
		}
		b.Add(formatImports, job.work, info.Name()+", "+report.Megabytes(info.Size()),
			report.Spread(each(runs[0], func(i imported) time.Duration { return i.took }), report.Duration),
			report.Spread(each(runs[0], func(i imported) int64 { return i.peak }), report.Megabytes))
	}
	return nil
}

type importJob struct {
	work         string
	files, flags []string
	baseline     baseline.Import
	target       float64
	// The board that is compared.
	first, last, by string
}

type imported struct {
	took, settled time.Duration
	peak          int64 // resident bytes
	top           board.Board
}

// compareImports times `shelfrank import events --no-wait`, from the start of the process to its exit, beside
// COPY and one INSERT ... GROUP BY. Each has an empty database. The settled figure adds the analysts' rows.
func (b *bench) compareImports(ctx context.Context, job importJob) error {
	runs, err := inTurns(b.runs,
		func() (imported, error) {
			return withShop(ctx, b, rig.Empty, func(shop *rig.Shop) (imported, error) { return job.throughShop(ctx, shop) })
		},
		func() (imported, error) { return job.throughCopy(ctx, b.Rig) })
	if err != nil {
		return err
	}
	ours, theirs := runs[0], runs[1]
	for i := range ours {
		if err := ours[i].top.Check(theirs[i].top); err != nil {
			return err
		}
	}
	const name = "COPY and one INSERT ... GROUP BY"
	took, settled := func(i imported) time.Duration { return i.took }, func(i imported) time.Duration { return i.settled }
	b.Times(job.work, each(ours, took), name, each(theirs, took), report.NoTarget)
	b.Times("the same, until settled", each(ours, settled), name, each(theirs, took), job.target)
	return nil
}

func (job importJob) throughShop(ctx context.Context, shop *rig.Shop) (i imported, err error) {
	started := time.Now()
	if i.peak, err = shop.Run(ctx, slices.Concat([]string{"import", "events", "--no-wait"}, job.flags, job.files)...); err != nil {
		return i, err
	}
	i.took = time.Since(started)
	err = shop.Settle(ctx)
	i.settled = time.Since(started)
	if err := errors.Join(err, shop.Start(ctx, rig.API)); err != nil {
		return i, err
	}
	i.top, err = shop.Board(ctx, rig.Top(fmt.Sprintf("from=%s&to=%s&by=%s", job.first, job.last, job.by)))
	return i, err
}

func (job importJob) throughCopy(ctx context.Context, r *rig.Rig) (i imported, err error) {
	store, err := r.NewStore(ctx, rig.Empty)
	if err != nil {
		return i, err
	}
	defer store.Close()
	if i.took, err = rig.Time(func() error { return job.baseline.Run(ctx, store, job.files) }); err != nil {
		return i, err
	}
	i.top, err = job.baseline.Board(ctx, store, job.first, job.last)
	return i, err
}
