package main

import (
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type voidCmd struct {
	Product         string      `required:"" placeholder:"ID" help:"The product, by the id that its events gave."`
	From            ranking.Day `required:"" placeholder:"DATE" help:"The first day, in the shop's time zone."`
	To              ranking.Day `required:"" placeholder:"DATE" help:"The last day, which is included."`
	confirmation    `embed:""`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (*voidCmd) Help() string {
	return `Use it to remove a bot's traffic. All of the product's views, likes and other signals such as carts on those days
are deleted for good. Its orders are kept.

	shelfrank void --product 101 --from 2026-04-14 --to 2026-04-15 --yes`
}

func (c *voidCmd) Run(ctx context.Context, out io.Writer) error {
	if err := event.CheckID(event.ProductID, c.Product); err != nil {
		return usageError("--product: %w", err)
	}
	if c.To < c.From {
		return usageError("--to must not be before --from")
	}
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		removed, err := l.Void(ctx, c.Product, ranking.Span{First: c.From, Last: c.To}, c.mode(), actor())
		if err != nil {
			return err
		}
		what := fmt.Sprintf("%s and %s of %q, from %s to %s", viewsAndSignals(removed), counted(removed.Likes, "like"), c.Product, c.From, c.To)
		if err := c.report(out, "Withdrew", "withdraw", what); err != nil {
			return err
		}
		return c.refresh(ctx, out, "voiding views and likes")
	})
}

// viewsAndSignals returns "3 views", or "3 views, 2 further signals" if there are carts or the like.
func viewsAndSignals(removed ledger.Removed) string {
	if removed.Signals == 0 {
		return counted(removed.Views, "view")
	}
	return counted(removed.Views, "view") + ", " + counted(removed.Signals, "further signal")
}
