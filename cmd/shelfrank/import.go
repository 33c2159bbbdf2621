package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type importCmd struct {
	Events   importEventsCmd   `cmd:"" help:"Import views, carts and other signals, likes, orders, cancels and refunds."`
	Products importProductsCmd `cmd:"" help:"Import the catalog."`
}

type importFlags struct {
	DryRun          bool `help:"Show what would be counted, and book nothing."`
	fileFlags       `embed:""`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

type importEventsCmd struct {
	From         string   `placeholder:"TIME" help:"Leave out events before this date or time."`
	Until        string   `placeholder:"TIME" help:"Leave out events at or after this date or time."`
	AllowOverlap bool     `help:"Import views and further signals, or orders without an id, from a time that an earlier import or Kafka covers."`
	SkipFree     bool     `help:"Leave out order rows that are priced 0."`
	Replace      bool     `xor:"settlement" help:"Where files disagree on an order, the later file has it as it now stands."`
	Keep         bool     `xor:"settlement" help:"Where files disagree on an order, the earlier sale of each product stands, then the larger."`
	OrderPrefix  []string `sep:"none" placeholder:"[FILE=]PREFIX" help:"Put this before the order ids of another store, in every file or in those that FILE matches. Repeat it for each store."`
	importFlags  `embed:""`
}

func (*importEventsCmd) Help() string {
	return `Nothing is booked until every file has been read. An interrupted import goes on when it is run again,
and a file that was imported before changes nothing. The exit status is 3 if rows were rejected.

	shelfrank import events orders_export.csv --preset shopify --dry-run
	shelfrank import events sales/*.csv --type ORDER_CREATED --column orderId=Invoice --column productId=SKU --column occurredAt=Date
	shelfrank import events clicks.csv.gz --header userId,productId,eventType,occurredAt --type-value pv=PRODUCT_VIEWED --type-value ad=skip
	shelfrank import events orders.csv --column segment.market=Country --segment channel:web
	shelfrank import events us.csv uk.csv --preset shopify --order-prefix uk.csv=uk-
	shelfrank import events history.jsonl --until 2026-04-01`
}

func (c *importEventsCmd) Run(ctx context.Context, out io.Writer) error {
	return c.run(ctx, out, importer.Events, func(q *importer.Request, calendar ranking.Calendar) (err error) {
		q.AllowOverlap, q.SkipFree = c.AllowOverlap, c.SkipFree
		if c.Replace {
			q.Settlement = importer.Replace
		} else if c.Keep {
			q.Settlement = importer.Keep
		}
		if q.OrderPrefixes, err = orderPrefixes(c.OrderPrefix, q.Files); err != nil {
			return err
		}
		if q.From, err = cutTime("--from", c.From, calendar); err != nil {
			return err
		}
		if q.Until, err = cutTime("--until", c.Until, calendar); err == nil && c.Until != "" && !q.From.Before(q.Until) {
			return usageError("--from must be before --until")
		}
		return err
	})
}

type importProductsCmd struct {
	Complete    bool `help:"The files are the whole catalog: hide the products that they lack."`
	importFlags `embed:""`
}

func (*importProductsCmd) Help() string {
	return `The fields are productId, productName, brandName, categories, price, imageUrl, parentId, hidden, inStock, url, launchedAt
and attributes. An empty cell leaves a field as it is. With a segment, a row sets productName, price, currency, url, imageUrl,
hidden and inStock for that segment alone.

	shelfrank import products products_export.csv --preset shopify --complete
	shelfrank import products catalog.csv --column productId=SKU --column productName=Title
	shelfrank import products prices-de.csv --segment market:de`
}

func (c *importProductsCmd) Run(ctx context.Context, out io.Writer) error {
	return c.run(ctx, out, importer.Products, func(q *importer.Request, _ ranking.Calendar) error {
		q.Complete = c.Complete
		return nil
	})
}

// run carries out an import. configure adds the flags of its kind to the request.
func (f *importFlags) run(ctx context.Context, out io.Writer, kind importer.Kind, configure func(*importer.Request, ranking.Calendar) error) error {
	q, err := f.request(kind)
	if err != nil {
		return err
	}
	shop, pool, err := f.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := configure(&q, shop.Calendar); err != nil {
		return err
	}
	definitions, err := shop.Definitions(ctx)
	if err != nil {
		return err
	}
	if err := q.Mapping.CheckTypes(&definitions.Shop); err != nil {
		return usageError("%w", err)
	}
	q.DryRun = f.DryRun
	var bar progressBar
	if term.IsTerminal(int(os.Stderr.Fd())) {
		q.Progress = bar.start
	}
	report, err := (&importer.Importer{Pool: pool, Ledger: shop}).Run(ctx, q)
	bar.clear()
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted: the same command goes on from here")
	case err != nil && len(report.Imports) > 0:
		return fmt.Errorf("%w; import %d is unfinished, and the same command goes on from here", err, report.Imports[0])
	case err != nil:
		return err
	}
	printImport(out, report, q, shop.Calendar)
	if !f.DryRun {
		if err := f.refresh(ctx, out, "an import"); err != nil {
			return err
		}
	}
	return rejectedStatus(report)
}

func rejectedStatus(report importer.Report) error {
	if report.Rejected.Total() > 0 {
		return &exitError{status: exitRejected}
	}
	return nil
}

// progressBar shows one stage at a time, and leaves nothing on the screen.
type progressBar struct{ bar *progressbar.ProgressBar }

func (p *progressBar) start(stage string, total int64) func(int64) {
	p.clear()
	bar := progressbar.NewOptions64(max(total, 1), progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(stage),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
	p.bar = bar
	return func(done int64) { _ = bar.Add64(done) } // a bar that cannot be drawn is no reason to stop
}

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
