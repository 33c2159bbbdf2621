package main

import (
	"context"
	"io"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type topCmd struct {
	Period   string   `placeholder:"PERIOD" help:"daily (the default), weekly, monthly, last_30_days, hourly or trending."`
	List     string   `placeholder:"NAME" help:"A list, such as best-sellers, instead of a period. With --date, the list as it was at the end of that day."`
	NoFill   bool     `help:"Do not fill up a short list with other popular products."`
	Date     string   `placeholder:"DATE" help:"The board's date. The default is today, or the newest published week or month."`
	Hour     string   `placeholder:"HOUR" help:"The hour of an hourly or trending board, as 2026041510 or an RFC 3339 time."`
	From     string   `placeholder:"DATE" help:"The first day of a custom range of up to 366 days."`
	To       string   `placeholder:"DATE" help:"The last day of that range."`
	By       string   `placeholder:"MEASURE" help:"What to rank by: score (the default), orders, units or revenue."`
	Category string   `placeholder:"PATH" help:"Only this category and those nested in it. Give a nested one its full path, such as 'Shoes > Trail'."`
	Brand    string   `placeholder:"NAME" help:"Only this brand."`
	Segment  []string `sep:"none" placeholder:"NAME:VALUE" help:"Only this segment, such as market:de. It can be repeated: two markets are added together, and a market with a channel gives that channel in that market."`
	Variants string   `placeholder:"apart" help:"With apart, each variant is ranked by itself instead of under its parent."`
	Include  string   `placeholder:"WHICH" help:"Which products to show. listed: those that shoppers see. unblocked: hidden and sold-out ones too, the default with --by orders, units or revenue. all: blocked ones too."`
	Weights  string   `placeholder:"view=0.2,..." help:"Preview other weights, next to the present ranks. They are not saved."`
	Size     int      `default:"20" placeholder:"N" help:"How many products to print, up to the board's depth."`
	All      bool     `help:"Print every product that has a score, even beyond the depth. A list is not filled up."`
	Format   string   `enum:"table,json,csv" default:"table" help:"table, json or csv."`

	shopSettings  `embed:""`
	depthSettings `embed:""`
}

func (*topCmd) Help() string {
	return `It needs only PostgreSQL, so it works while the other servers are down.

	shelfrank top
	shelfrank top --list best-sellers --category Shoes
	shelfrank top --period weekly --date 2026-04-15 --category "Shoes > Trail"
	shelfrank top --from 2026-04-01 --to 2026-04-30 --by revenue --all --format csv
	shelfrank top --period last_30_days --segment market:de --segment market:at --by orders
	shelfrank top --period monthly --weights view=0,order=2`
}

func (c *topCmd) Run(ctx context.Context, out io.Writer) error {
	if c.Size < 1 {
		return usageError("--size must be at least 1")
	}
	if c.NoFill && c.List == "" {
		return usageError("--no-fill applies only with --list")
	}
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		m := mirror.New(l, mirror.Scope(c.List != "" || c.Category != "" || c.Brand != "" || len(c.Segment) > 0))
		state, err := m.Sync(ctx)
		if err != nil {
			return err
		}
		q, err := boards.Request{
			Period: c.Period, Date: c.Date, Hour: c.Hour, From: c.From, To: c.To,
			By: c.By, Category: c.Category, Brand: c.Brand, Include: c.Include, Weights: c.Weights, Segments: c.Segment, Variants: c.Variants,
			List: c.List, NoFill: c.NoFill || c.All,
		}.Query(state, l.Calendar, l.Now())
		if err != nil {
			return err
		}
		q.Explained = true
		if c.Include == "" && q.By != ranking.ByScore {
			q.Include = boards.Unblocked // a sales report keeps what has sold out since
		}

		depth, size := int(c.Depth), c.Size
		if c.All {
			state.Catalog(func(catalog *mirror.Catalog) { depth, size = catalog.Size()+1, catalog.Size()+1 })
		}
		page, err := boards.New(m, nil, depth).Page(ctx, state, q, 0, size, boards.Trusted)
		if err != nil {
			return err
		}
		switch c.Format {
		case "json":
			return printJSON(out, page)
		case "csv":
			return page.WriteCSV(out, true, true)
		default:
			return printBoard(out, page)
		}
	})
}
