package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/shelfrank/shelfrank/internal/waitroom"
)

type roomsCmd struct {
	databaseSettings  `embed:""`
	namespaceSettings `embed:""`
	redisSettings     `embed:""`
	Format            string `enum:"table,json" default:"table" help:"table or json."`

	List   roomsListCmd   `cmd:"" default:"1" help:"List the rooms and the lengths of their lines."`
	Show   roomsShowCmd   `cmd:"" help:"Show a room's settings and statistics."`
	Set    roomsSetCmd    `cmd:"" aliases:"create" help:"Make a room, or change the settings that are given."`
	Pause  roomsPauseCmd  `cmd:"" help:"Stop admitting, and keep the line."`
	Resume roomsResumeCmd `cmd:"" help:"Go on admitting after a pause."`
	Close  roomsCloseCmd  `cmd:"" help:"End every waiting ticket and refuse new ones. Passes stay valid."`
	Reopen roomsReopenCmd `cmd:"" help:"Give out tickets again after a close."`
	Delete roomsDeleteCmd `cmd:"" help:"End a room with all its tickets and passes."`
}

func (*roomsCmd) Help() string {
	return `Buyers wait at /rooms/ROOM on the API's address.

	shelfrank rooms set drop --capacity 200 --admit-per-second 20 --redirect-url https://shop.example/checkout
	shelfrank rooms set drop --capacity 300
	shelfrank rooms pause drop
	shelfrank rooms show drop --format json`
}

// with connects and runs work. A setting that the room refuses becomes a usage error.
func (c *roomsCmd) with(ctx context.Context, work func(*waitroom.Rooms) error) error {
	pool, err := c.pool(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	client, err := c.Redis.Client()
	if err != nil {
		return usageError("%w", err)
	}
	defer func() { _ = client.Close() }()
	err = work(waitroom.New(pool, client, c.Namespace.redisPrefix()))
	if _, invalid := errors.AsType[waitroom.InvalidError](err); invalid {
		return usageError("%w", err)
	}
	return err
}

// show prints the room that work returns.
func (c *roomsCmd) show(ctx context.Context, out io.Writer, work func(*waitroom.Rooms) (waitroom.Room, error)) error {
	return c.with(ctx, func(rooms *waitroom.Rooms) error {
		room, err := work(rooms)
		if err != nil {
			return err
		}
		return printRoom(out, c.Format, room)
	})
}

func (c *roomsCmd) change(ctx context.Context, out io.Writer, name string, edit func(*waitroom.Settings)) error {
	return c.show(ctx, out, func(rooms *waitroom.Rooms) (waitroom.Room, error) {
		return rooms.Change(ctx, name, func(settings *waitroom.Settings) error {
			edit(settings)
			return nil
		})
	})
}

type roomArgument struct {
	Room string `arg:"" help:"The room's name."`
}

type (
	roomsListCmd   struct{}
	roomsShowCmd   roomArgument
	roomsPauseCmd  roomArgument
	roomsResumeCmd roomArgument
	roomsCloseCmd  roomArgument
	roomsReopenCmd roomArgument
	roomsDeleteCmd roomArgument
)

func (*roomsListCmd) Run(ctx context.Context, out io.Writer, parent *roomsCmd) error {
	return parent.with(ctx, func(rooms *waitroom.Rooms) error {
		all, err := rooms.List(ctx)
		if err != nil {
			return err
		}
		return printRooms(out, parent.Format, all)
	})
}

func (c *roomsShowCmd) Run(ctx context.Context, out io.Writer, parent *roomsCmd) error {
	return parent.show(ctx, out, func(rooms *waitroom.Rooms) (waitroom.Room, error) { return rooms.Get(ctx, c.Room) })
}

func (c *roomsPauseCmd) Run(ctx context.Context, out io.Writer, parent *roomsCmd) error {
	return parent.change(ctx, out, c.Room, func(s *waitroom.Settings) { s.Paused = true })
}

func (c *roomsResumeCmd) Run(ctx context.Context, out io.Writer, parent *roomsCmd) error {
	return parent.change(ctx, out, c.Room, func(s *waitroom.Settings) { s.Paused = false })
}

func (c *roomsCloseCmd) Run(ctx context.Context, out io.Writer, parent *roomsCmd) error {
	return parent.change(ctx, out, c.Room, func(s *waitroom.Settings) { s.Closed = true })
}

func (c *roomsReopenCmd) Run(ctx context.Context, out io.Writer, parent *roomsCmd) error {
	return parent.change(ctx, out, c.Room, func(s *waitroom.Settings) { s.Closed = false })
}

func (c *roomsDeleteCmd) Run(ctx context.Context, out io.Writer, parent *roomsCmd) error {
	return parent.with(ctx, func(rooms *waitroom.Rooms) error {
		if err := rooms.Delete(ctx, c.Room); err != nil || parent.Format == "json" {
			return err
		}
		_, err := fmt.Fprintf(out, "Deleted %s with its tickets and passes.\n", c.Room)
		return err
	})
}
