package main

import (
	"context"
	"errors"
	"io"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/internal/waitroom"
)

// A nil flag was not given, and leaves its setting as it is.
type roomsSetCmd struct {
	roomArgument `embed:""`

	Capacity       *int    `placeholder:"N" help:"Passes that may be valid at once. A new room needs it."`
	AdmitPerSecond *string `placeholder:"RATE" help:"Fastest pace of admission, such as 20 or 0.5, or none (the default)."`
	PassSeconds    *int    `placeholder:"N" help:"How long a pass holds its slot (600 in a new room)."`
	GraceSeconds   *int    `placeholder:"N" help:"How long a ticket may be neither polled nor streamed (60 in a new room)."`
	MaxWaiting     *int    `placeholder:"N" help:"Length of line at which joining is refused (250000 in a new room)."`
	OpensAt        *string `placeholder:"TIME" help:"When admission begins, as 2026-04-15T10:00:00+09:00, or none (the default). Those who join earlier are put in random order."`
	RedirectURL    *string `placeholder:"URL" help:"Where the page sends an admitted buyer, with ?pass= added. Empty for nowhere."`
	ShopURL        *string `placeholder:"URL" help:"Where the page links back to. Empty for the front page of the site in --redirect-url."`
	RequireUser    *bool   `negatable:"" help:"Give tickets only for a userId, which needs an ingest key."`
	Paused         *bool   `negatable:"" help:"Admit nobody for now."`
}

func (c *roomsSetCmd) Run(ctx context.Context, out io.Writer, parent *roomsCmd) error {
	return parent.show(ctx, out, func(rooms *waitroom.Rooms) (waitroom.Room, error) {
		room, err := rooms.Change(ctx, c.Room, c.apply)
		if !errors.Is(err, waitroom.ErrNoRoom) {
			return room, err
		}
		if c.Capacity == nil {
			return room, usageError("there is no room %q yet, and a new one needs --capacity", c.Room)
		}
		settings := waitroom.DefaultSettings()
		if err := c.apply(&settings); err != nil {
			return room, err
		}
		return rooms.Put(ctx, c.Room, settings)
	})
}

func (c *roomsSetCmd) apply(s *waitroom.Settings) error {
	setIfGiven(&s.Capacity, c.Capacity)
	setIfGiven(&s.PassSeconds, c.PassSeconds)
	setIfGiven(&s.GraceSeconds, c.GraceSeconds)
	setIfGiven(&s.MaxWaiting, c.MaxWaiting)
	setIfGiven(&s.RedirectURL, c.RedirectURL)
	setIfGiven(&s.ShopURL, c.ShopURL)
	setIfGiven(&s.RequireUser, c.RequireUser)
	setIfGiven(&s.Paused, c.Paused)
	if setOrClear(&s.AdmitPerSecond, c.AdmitPerSecond, func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }) != nil {
		return usageError("--admit-per-second must be a number, or none")
	}
	if setOrClear(&s.OpensAt, c.OpensAt, func(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) }) != nil {
		return usageError("--opens-at must be a time with its offset, such as 2026-04-15T10:00:00+09:00, or none")
	}
	return nil
}

func setIfGiven[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

func setOrClear[T any](setting **T, flag *string, parse func(string) (T, error)) error {
	if flag == nil {
		return nil
	}
	if *flag == "none" {
		*setting = nil
		return nil
	}
	value, err := parse(*flag)
	*setting = &value
	return err
}
