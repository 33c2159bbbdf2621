package main

import (
	"context"
	"errors"
	"io"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type topCmd struct {
	Period   string   `placeholder:"P" help:"daily (the default), weekly, monthly, last_30_days, hourly or trending."`
	List     string   `placeholder:"NAME" help:"A list, such as best-sellers, in place of a period. With --date, as it stood at that day's end."`
	NoFill   bool     `help:"Do not make up a list that runs short."`
	Date     string   `placeholder:"D" help:"The board's date. The default is today, or the newest published week or month."`
	Hour     string   `placeholder:"H" help:"The hour of an hourly or trending board, as 2026041510 or an RFC 3339 time."`
	From     string   `placeholder:"D" help:"The first day of any span of up to 366 days."`
	To       string   `placeholder:"D" help:"The last day of that span."`
	By       string   `placeholder:"B" help:"score (the default), orders, units or revenue."`
	Category string   `placeholder:"C" help:"Only this category, and those nested in it."`
	Brand    string   `placeholder:"B" help:"Only this brand."`
	Segment  []string `sep:"none" placeholder:"NAME:VALUE" help:"Only this segment, such as market:de. Repeated, values of one name add up and different names must all hold."`
	Variants string   `placeholder:"apart" help:"apart ranks each id by itself, and not under its parent."`
	Include  string   `placeholder:"WHICH" help:"listed is what shoppers see. unblocked adds hidden and sold-out products, and is the default by orders, units or revenue. all adds blocked ones."`
	Weights  string   `placeholder:"view=0.2,..." help:"Try other weights, beside the present order. Nothing is changed."`
	Size     int      `default:"20" placeholder:"N" help:"How many products to print, up to the board's depth."`
	All      bool     `help:"Print every product that has a value, however deep. A list is not filled."`
	Format   string   `enum:"table,json,csv" default:"table" help:"table, json or csv."`

	shopSettings  `embed:""`
	depthSettings `embed:""`
}

func (*topCmd) Help() string {
	return `Reads PostgreSQL alone, so it works while the other servers are down.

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
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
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
	if bad, is := errors.AsType[*boards.BadParameter](err); is {
		return usageError("--%w", bad)
	} else if err != nil {
		return err
	}
	if q.Explained = true; c.Include == "" && q.By != ranking.ByScore {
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
}
