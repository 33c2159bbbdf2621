package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/shelfrank/shelfrank/internal/backtest"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type backtestCmd struct {
	List     string   `placeholder:"NAME" help:"The list to test. The default is best-sellers."`
	Weights  string   `placeholder:"order=1,..." help:"Test with these weights instead of the list's own. They are not saved."`
	HalfLife string   `placeholder:"DAYS" help:"Test with this half-life: a number of days, or auto."`
	Borrow   *int     `placeholder:"N" help:"Test with this borrow setting, from 0 to 10: how much the whole shop's counts add to a segment's."`
	From     string   `placeholder:"DATE" help:"The first day to test. The default is the 31st day of the shop's history, but at most a year before --to."`
	To       string   `placeholder:"DATE" help:"The last day to test, yesterday at the latest. The default is the last such day with events."`
	Category string   `placeholder:"PATH" help:"Only this category and those nested in it. Give a nested one its full path, such as 'Shoes > Trail'."`
	Brand    string   `placeholder:"NAME" help:"Only this brand."`
	Segment  []string `sep:"none" placeholder:"NAME:VALUE" help:"Only this segment, such as market:de. It can be repeated."`
	Size     int      `default:"10" placeholder:"N" help:"How many of the list's top products shoppers see, up to 100."`
	Format   string   `enum:"table,json" default:"table" help:"table, or json, which also has the figures of each day."`

	shopSettings `embed:""`
}

func (*backtestCmd) Help() string {
	return `Works out the list as it was each morning, and reports its catch rate: the share of that day's orders that went
to its top products. It needs only PostgreSQL, and changes nothing.

	shelfrank backtest
	shelfrank backtest --list popular --category Shoes --size 4
	shelfrank backtest --weights order=1,cart=0.3 --half-life 7
	shelfrank backtest --segment market:de --borrow 2`
}

func (c *backtestCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		state, err := mirror.New(l, mirror.Scope(c.Category != "" || c.Brand != "" || len(c.Segment) > 0)).Sync(ctx)
		if err != nil {
			return err
		}
		request := backtest.Request{
			List: c.List, Change: ranking.ListChange{Weights: c.Weights, HalfLife: c.HalfLife, Borrow: c.Borrow},
			From: c.From, To: c.To, Category: c.Category, Brand: c.Brand, Segments: c.Segment, Size: c.Size,
		}
		var bar progressBar
		if term.IsTerminal(int(os.Stderr.Fd())) {
			request.Progress = bar.start
		}
		report, err := backtest.Run(ctx, l, state, request)
		bar.clear()
		if err != nil {
			return err
		}
		if c.Format == "json" {
			return printJSON(out, report)
		}
		return printBacktest(out, report)
	})
}

func printBacktest(out io.Writer, r *backtest.Report) error {
	t := newTable(out)
	if r.Orders == 0 {
		t.line(fmt.Sprintf("There are no orders to catch here from %s to %s.", r.From, r.To))
		return t.Flush()
	}
	t.line(fmt.Sprintf("The top %d each morning from %s to %s: %s on %s.\n", r.Size, r.From, r.To, counted(r.Orders, "order line"), counted(len(r.Days), "day")))
	t.row("TOP", "CAUGHT", "CATCH RATE")
	row := func(title, name string) { t.row(title, r.Caught[name], fmt.Sprintf("%.2f%%", 100*r.CatchRates[name])) }
	row(fmt.Sprintf("%s (half-life %s)", r.List.Name, r.List.HalfLife), backtest.TheList)
	for _, w := range backtest.Windows {
		row("most ordered, "+w.Title, w.Name)
	}
	row("the best possible list", backtest.Hindsight)
	if best := r.BestWindow(); r.Caught[best.Name] > 0 {
		t.line(fmt.Sprintf("\n%s caught %.0f%% of what the best fixed window did (%s).",
			r.List.Name, 100*r.CatchRates[backtest.TheList]/r.CatchRates[best.Name], best.Title))
	}
	t.line("\nWhat a backtest cannot know:")
	for _, unknown := range r.Unknown {
		t.line("- " + unknown)
	}
	return t.Flush()
}
