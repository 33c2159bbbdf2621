package main

import (
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type voidCmd struct {
	Product         string      `required:"" placeholder:"ID" help:"The product, by the id that its events gave."`
	From            ranking.Day `required:"" placeholder:"DATE" help:"The first shop day."`
	To              ranking.Day `required:"" placeholder:"DATE" help:"The last shop day, which is included."`
	confirmation    `embed:""`
	shopSettings    `embed:""`
	refreshSettings `embed:""`
}

func (*voidCmd) Help() string {
	return `For a bot's traffic. All of the product's views, likes and further signals such as carts in those days go, for good.
Its orders stay.

	shelfrank void --product 101 --from 2026-04-14 --to 2026-04-15 --yes`
}

func (c *voidCmd) Run(ctx context.Context, out io.Writer) error {
	if err := event.CheckID(event.ProductID, c.Product); err != nil {
		return usageError("--product: %w", err)
	}
	if c.To < c.From {
		return usageError("--to must not be before --from")
	}
	shop, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	removed, err := shop.Void(ctx, c.Product, ranking.Span{First: c.From, Last: c.To}, c.mode(), actor())
	if err != nil {
		return err
	}
	what := fmt.Sprintf("%s and %s of %q, from %s to %s", viewsAndSignals(removed), counted(removed.Likes, "like"), c.Product, c.From, c.To)
	if err := c.say(out, "Withdrew", "withdraw", what); err != nil {
		return err
	}
	return c.refresh(ctx, out, "voiding views and likes")
}
