package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type ratesCmd struct {
	List   ratesListCmd   `cmd:"" default:"withargs" help:"List the rates, by currency and day."`
	Set    ratesSetCmd    `cmd:"" help:"Set what one unit of a currency is worth in the shop's currency, from a given day on."`
	Import ratesImportCmd `cmd:"" help:"Set the rates in a CSV file."`
}

func (*ratesCmd) Help() string {
	return `An order counts at the rate of its day. A currency's first rate also applies to the days before it.

	shelfrank rates
	shelfrank rates set EUR 0.85 --from 2026-01-01
	shelfrank rates import rates.csv`
}

type ratesListCmd struct {
	Format       string `enum:"table,json" default:"table" help:"table or json."`
	shopSettings `embed:""`
}

func (*ratesListCmd) Help() string { return "\tshelfrank rates list --format json" }

func (c *ratesListCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		rates, err := l.Rates(ctx)
		if err != nil {
			return err
		}
		if c.Format == "json" {
			return printJSON(out, rates)
		}
		t := newTable(out)
		t.row("CURRENCY", "FROM", "RATE")
		for _, r := range rates {
			t.row(r.Currency, r.From, r.Rate)
		}
		return t.Flush()
	})
}

type ratesSetCmd struct {
	Code       string       `arg:"" help:"The other currency, such as EUR."`
	Rate       string       `arg:"" help:"What one unit of it is worth in the shop's currency."`
	From       *ranking.Day `placeholder:"DATE" help:"The first day on which the rate applies. The default is today."`
	rateChange `embed:""`
}

func (*ratesSetCmd) Help() string {
	return `The orders of the days that the rate covers are counted again. In a shop that counts in pounds, a euro is worth 85 pence:

	shelfrank rates set EUR 0.85 --from 2026-01-01 --currency GBP`
}

func (c *ratesSetCmd) Run(ctx context.Context, out io.Writer) error {
	rate, err := ranking.ParseRate(c.Rate)
	if err != nil {
		return usageError("the rate %w", err)
	}
	return c.apply(ctx, out, func(l *ledger.Ledger) ([]ledger.Rate, error) {
		from := l.Calendar.Day(l.Now())
		if c.From != nil {
			from = *c.From
		}
		return []ledger.Rate{{Currency: strings.ToUpper(c.Code), From: from, Rate: rate}}, nil
	})
}

type ratesImportCmd struct {
	File          string `arg:"" help:"CSV with the columns currency, rate and from; - is standard input."`
	spellingFlags `embed:""`
	rateChange    `embed:""`
}

func (*ratesImportCmd) Help() string {
	return `A rate is what one unit of the row's currency is worth in the shop's currency. If any row is invalid, no rate is set.
Rates that are not in the file are kept.

	shelfrank rates import rates.csv
	shelfrank rates import bank.csv --header from,currency,rate --dates day-first`
}

func (c *ratesImportCmd) Run(ctx context.Context, out io.Writer) error {
	table, spelling, err := c.options()
	if err != nil {
		return err
	}
	return c.apply(ctx, out, func(l *ledger.Ledger) ([]ledger.Rate, error) {
		return importer.ReadRates(c.File, table, spelling, l.Calendar)
	})
}

// rateChange is what the commands that set rates share.
type rateChange struct {
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (c rateChange) apply(ctx context.Context, out io.Writer, read func(*ledger.Ledger) ([]ledger.Rate, error)) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		rates, err := read(l)
		if err != nil {
			return err
		}
		changed, err := l.SetRates(ctx, rates, actor())
		if err != nil {
			return err
		}
		orders, err := l.Recount(ctx)
		if err != nil {
			return fmt.Errorf("%w; the rates are stored, and the same command or the next refresh goes on from here", err)
		}
		fmt.Fprintf(out, "Set %s (%d new or changed), and counted %s again.\n", counted(len(rates), "rate"), changed, counted(orders, "order"))
		if waiting, err := l.CountLetters(ctx, ledger.LetterFilter{Reason: missingRateReason}); err != nil {
			return err
		} else if waiting.Events > 0 {
			fmt.Fprintf(out, "Rejected for lack of a rate: %s. To count them: shelfrank dead-letters replay --reason %q\n", counted(waiting.Events, "event"), missingRateReason)
		}
		return c.refresh(ctx, out, "a change of rates")
	})
}

// missingRateReason is in the reason of a dead letter whose currency had no rate.
const missingRateReason = "rates set"
