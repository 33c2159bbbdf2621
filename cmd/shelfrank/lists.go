package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type listsCmd struct {
	Show   listsShowCmd   `cmd:"" default:"withargs" help:"Show the recipes of all lists, or of one, and their last changes."`
	Set    listsSetCmd    `cmd:"" help:"Make a list, or change one."`
	Delete listsDeleteCmd `cmd:"" help:"Delete one of the shop's own lists, or reset a built-in one."`
}

func (*listsCmd) Help() string {
	return `A list ranks by a year of points, each of which counts half after every half-life.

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
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	shop, err := l.Definitions(ctx)
	if err != nil {
		return err
	}
	lists := shop.Lists
	switch one, found := lists.Named(c.Name); {
	case c.Name == "" && c.Format == "json":
		return printJSON(out, lists)
	case c.Name == "":
	case !found:
		return ledger.NoSuchList{Name: c.Name}
	case c.Format == "json":
		return printJSON(out, one)
	default:
		lists = ranking.Lists{one}
	}
	changes, err := l.Changes(ctx, 20, "list")
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(change ledger.Change) bool {
		return c.Name != "" && change.Subject != "delete "+c.Name && !strings.Contains(change.Subject, fmt.Sprintf(`"name":%q`, c.Name))
	})
	table := recipeTable(out, lists...)
	for i, change := range changes {
		if i == 0 {
			table.line("\nCHANGED\tBY\tWHAT")
		}
		table.row(change.At.In(l.Calendar.Zone).Format(time.DateTime), change.Actor, change.Subject)
	}
	return table.Flush()
}

func recipeTable(out io.Writer, lists ...ranking.List) table {
	table := newTable(out)
	table.line("NAME\tWEIGHTS\tHALF-LIFE\tMIN ORDERS\tLAUNCHED WITHIN\tCACHE\tACCESS\tBORROW")
	for _, list := range lists {
		var weights []string
		for _, name := range slices.Sorted(maps.Keys(list.Weights)) {
			weights = append(weights, fmt.Sprint(name, "=", list.Weights[name]))
		}
		table.row(list.Name, either(len(weights) == 0, "shop", strings.Join(weights, ",")), list.HalfLife, list.MinOrders,
			either(list.LaunchedWithin == 0, "-", counted(list.LaunchedWithin, "day")), fmt.Sprint(list.CacheSeconds, "s"), either(list.Private, "private", "public"), list.Borrow)
	}
	return table
}

type listsSetCmd struct {
	Name           string         `arg:"" help:"Lower-case letters, digits, dashes and underscores."`
	Weights        string         `placeholder:"order=1,..." help:"All the weights that count, or shop for the shop's, which a new list has."`
	HalfLife       string         `placeholder:"DAYS" help:"The days after which points count half, or auto, which a new list has."`
	MinOrders      *int           `placeholder:"N" help:"Only products with this many orders in the list's 365 days; 0 for all."`
	LaunchedWithin *int           `placeholder:"DAYS" help:"Only products launched in this many days; 0 for all."`
	Borrow         *int           `placeholder:"N" help:"Lend each segment this much of the whole shop's evidence, from 0 to 10. Try 2 for thin markets."`
	Cache          *time.Duration `placeholder:"60s" help:"How long a CDN may keep an answer. A new list has 60s."`
	Private        *bool          `negatable:"" help:"The list needs a read key."`
	shopSettings   `embed:""`
}

func (*listsSetCmd) Help() string {
	return `What no flag names stays as it is.

	shelfrank lists set gifts --weights order=1,cart=0.3 --half-life 7 --min-orders 2 --private
	shelfrank lists set gifts --weights shop --half-life auto --no-private`
}

func (c *listsSetCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	list, err := l.SetList(ctx, c.Name, ranking.ListChange{
		Weights: c.Weights, HalfLife: c.HalfLife, MinOrders: c.MinOrders, LaunchedWithin: c.LaunchedWithin, Borrow: c.Borrow, Cache: c.Cache, Private: c.Private,
	}, actor())
	if err != nil {
		return err
	}
	return recipeTable(out, list).Flush()
}

type listsDeleteCmd struct {
	Name         string `arg:"" help:"The list's name."`
	shopSettings `embed:""`
}

func (*listsDeleteCmd) Help() string {
	return `No count is lost, and the record of changes keeps the recipe.

	shelfrank lists delete gifts`
}

func (c *listsDeleteCmd) Run(ctx context.Context, out io.Writer) error {
	l, pool, err := c.openLedger(ctx)
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := l.DeleteList(ctx, c.Name, actor()); err != nil {
		return err
	}
	_, builtIn := ranking.BuiltInLists.Named(c.Name)
	_, err = fmt.Fprintf(out, "%s the list %s.\n", either(builtIn, "Reset", "Deleted"), c.Name)
	return err
}
