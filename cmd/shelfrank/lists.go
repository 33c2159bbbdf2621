package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type listsCmd struct {
	Show   listsShowCmd   `cmd:"" default:"withargs" help:"Show the settings and recent changes of all lists, or of one."`
	Set    listsSetCmd    `cmd:"" help:"Create a list, or change one."`
	Delete listsDeleteCmd `cmd:"" help:"Delete one of the shop's own lists, or reset a built-in one."`
}

func (*listsCmd) Help() string {
	return `A list ranks products by their points of the last year, and recent points count most: after each half-life they count half as much.

	shelfrank lists
	shelfrank lists set gifts --weights order=1,cart=0.3 --half-life 7
	shelfrank top --list gifts`
}

type listsShowCmd struct {
	Name         string `arg:"" optional:"" help:"A list's name."`
	Format       string `enum:"table,json" default:"table" help:"table or json."`
	shopSettings `embed:""`
}

func (*listsShowCmd) Help() string { return "\tshelfrank lists show best-sellers --format json" }

func (c *listsShowCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withDefinitions(ctx, func(l *ledger.Ledger, shop *ledger.Definitions) error {
		lists := shop.Lists
		var asJSON any = lists
		if c.Name != "" {
			list, found := lists.Named(c.Name)
			if !found {
				return ledger.NoSuchList{Name: c.Name}
			}
			lists, asJSON = ranking.Lists{list}, list
		}
		if c.Format == "json" {
			return printJSON(out, asJSON)
		}
		changes, err := c.lastChanges(ctx, l)
		if err != nil {
			return err
		}
		t := recipeTable(out, lists...)
		printChanges(t, changes, l.Calendar.Zone, "WHAT")
		return t.Flush()
	})
}

// lastChanges returns those of the named list, or of all lists if none is named.
func (c *listsShowCmd) lastChanges(ctx context.Context, l *ledger.Ledger) ([]ledger.Change, error) {
	if c.Name == "" {
		return l.Changes(ctx, changesShown, "list")
	}
	changes, err := l.Changes(ctx, math.MaxInt32, "list")
	changes = slices.DeleteFunc(changes, func(change ledger.Change) bool {
		return change.Subject != "delete "+c.Name && !strings.Contains(change.Subject, fmt.Sprintf(`"name":%q`, c.Name))
	})
	return changes[:min(len(changes), changesShown)], err
}

func recipeTable(out io.Writer, lists ...ranking.List) table {
	t := newTable(out)
	t.row("NAME", "WEIGHTS", "HALF-LIFE", "MIN ORDERS", "LAUNCHED WITHIN", "CACHE", "ACCESS", "BORROW")
	for _, list := range lists {
		var weights []string
		for _, name := range slices.Sorted(maps.Keys(list.Weights)) {
			weights = append(weights, fmt.Sprint(name, "=", list.Weights[name]))
		}
		t.row(list.Name, either(len(weights) == 0, "shop", strings.Join(weights, ",")), list.HalfLife, list.MinOrders,
			either(list.LaunchedWithin == 0, "-", counted(list.LaunchedWithin, "day")), fmt.Sprint(list.CacheSeconds, "s"), either(list.Private, "private", "public"), list.Borrow)
	}
	return t
}

type listsSetCmd struct {
	Name           string         `arg:"" help:"The list's name: lower-case letters, digits, dashes and underscores."`
	Weights        string         `placeholder:"order=1,..." help:"The points for each signal. A signal that you leave out gives none. With shop, as in a new list, the shop's weights apply."`
	HalfLife       string         `placeholder:"DAYS" help:"After how many days points count half. With auto, as in a new list, it is chosen from how busy each category is."`
	MinOrders      *int           `placeholder:"N" help:"Only products with at least this many orders in the last 365 days; 0 for all."`
	LaunchedWithin *int           `placeholder:"DAYS" help:"Only products launched within this many days; 0 for all."`
	Borrow         *int           `placeholder:"N" help:"How much the whole shop's counts add to each segment's, from 0 to 10. Try 2 for markets with few orders."`
	Cache          *time.Duration `placeholder:"60s" help:"How long a CDN may keep an answer. A new list has 60s."`
	Private        *bool          `negatable:"" help:"Show the list only to callers with a read key."`
	shopSettings   `embed:""`
}

func (*listsSetCmd) Help() string {
	return `Settings that you leave out keep their values.

	shelfrank lists set gifts --weights order=1,cart=0.3 --half-life 7 --min-orders 2 --private
	shelfrank lists set gifts --weights shop --half-life auto --no-private`
}

func (c *listsSetCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		list, err := l.SetList(ctx, c.Name, ranking.ListChange{
			Weights: c.Weights, HalfLife: c.HalfLife, MinOrders: c.MinOrders, LaunchedWithin: c.LaunchedWithin, Borrow: c.Borrow, Cache: c.Cache, Private: c.Private,
		}, actor())
		if err != nil {
			return err
		}
		return recipeTable(out, list).Flush()
	})
}

type listsDeleteCmd struct {
	Name         string `arg:"" help:"The list's name."`
	shopSettings `embed:""`
}

func (*listsDeleteCmd) Help() string {
	return `No counts are lost. shelfrank lists still shows the list's settings among the recent changes.

	shelfrank lists delete gifts`
}

func (c *listsDeleteCmd) Run(ctx context.Context, out io.Writer) error {
	return c.withLedger(ctx, func(l *ledger.Ledger) error {
		if err := l.DeleteList(ctx, c.Name, actor()); err != nil {
			return err
		}
		_, builtIn := ranking.BuiltInLists.Named(c.Name)
		_, err := fmt.Fprintf(out, "%s the list %s.\n", either(builtIn, "Reset", "Deleted"), c.Name)
		return err
	})
}
