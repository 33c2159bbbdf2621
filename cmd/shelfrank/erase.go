package main

import (
	"context"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/api/users"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/waitroom"
)

type eraseCmd struct {
	User            string `required:"" placeholder:"ID" help:"The user's id, as events give it."`
	confirmation    `embed:""`
	shopSettings    `embed:""`
	redisSettings   `embed:""`
	refreshSettings `embed:""`
}

func (*eraseCmd) Help() string {
	return `Removes the user's likes, waiting-room tickets and dead letters. The likes stop counting.
Views and orders are kept, because they are stored without a user. Kafka's own records are not touched.

	shelfrank erase --user 7 --yes`
}

func (c *eraseCmd) Run(ctx context.Context, out io.Writer) error {
	if err := event.CheckID(event.UserID, c.User); err != nil {
		return usageError("--user: %w", err)
	}
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		rdb, err := c.Redis.Client()
		if err != nil {
			return usageError("%w", err)
		}
		defer func() { _ = rdb.Close() }()
		stores := users.API{Ledger: l, Rooms: waitroom.New(l.Pool(), rdb, c.Namespace.redisPrefix())}
		erased, err := stores.Erase(ctx, c.User, c.mode())
		if err != nil {
			return fmt.Errorf("%w; run the command again to finish", err)
		}
		what := fmt.Sprintf("%s, %s and %s of %q", counted(erased.Likes, "like"), counted(erased.Tickets, "ticket"), counted(erased.DeadLetters, "dead letter"), c.User)
		if err := c.report(out, "Erased", "erase", what); err != nil {
			return err
		}
		return c.refresh(ctx, out, "erasing a user")
	})
}
