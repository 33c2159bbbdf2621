// Command shelfrank ranks a shop's products by its views, likes and orders.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ops"
)

// Exit statuses.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitRejected = 3
)

// version is set by the release build.
var version string

// cli lists the commands. Their Run methods may take a context.Context, which SIGINT
// and SIGTERM end, and an io.Writer for standard output.
type cli struct {
	LogLevel  slog.Level       `env:"SHELFRANK_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`
	LogFormat string           `env:"SHELFRANK_LOG_FORMAT" enum:"text,json" default:"text" help:"text or json."`
	Version   kong.VersionFlag `help:"Print the version."`

	Dev      devCmd      `cmd:"" group:"Run" help:"Run shelfrank and all its servers on this machine."`
	API      apiCmd      `cmd:"" group:"Run" help:"Serve the HTTP API, the dashboard and the waiting rooms."`
	Consumer consumerCmd `cmd:"" group:"Run" help:"Count events from Kafka, and keep the hourly and daily boards up to date."`
	Worker   workerCmd   `cmd:"" group:"Run" help:"Run the scheduled work on Temporal, such as weekly and monthly boards and feeds."`
	Migrate  migrateCmd  `cmd:"" group:"Run" help:"Bring the database schema up to date."`

	Top      topCmd      `cmd:"" group:"Boards" help:"Print a board or a list."`
	Lists    listsCmd    `cmd:"" group:"Boards" help:"Show or change the lists that the shop puts on its pages."`
	Backtest backtestCmd `cmd:"" group:"Boards" help:"Test a list on past orders: how many went to its top products?"`
	Weights  weightsCmd  `cmd:"" group:"Boards" help:"Show or change the points that views, likes and orders give."`
	Signals  signalsCmd  `cmd:"" group:"Boards" help:"List the kinds of event that are counted, or add your own."`
	Segments segmentsCmd `cmd:"" group:"Boards" help:"List the markets, channels and other segments, and remove a wrong one."`
	Feeds    feedsCmd    `cmd:"" group:"Boards" help:"Send lists to search indexes, Kafka topics and webhooks."`
	Blocks   blocksCmd   `cmd:"" group:"Boards" help:"Keep products such as postage and fees off every board."`

	Import  importCmd  `cmd:"" group:"Data" help:"Import events or products from files."`
	Imports importsCmd `cmd:"" group:"Data" help:"List imports, and undo one."`
	Mapping mappingCmd `cmd:"" group:"Data" help:"Show the presets for other event formats, or try a mapping on a sample."`
	Rates   ratesCmd   `cmd:"" group:"Data" help:"List and set exchange rates."`
	Void    voidCmd    `cmd:"" group:"Data" help:"Remove a product's views, likes and other signals on some days, such as a bot's."`
	Erase   eraseCmd   `cmd:"" group:"Data" help:"Erase the data that is stored about a user."`

	Status      statusCmd      `cmd:"" group:"Operate" help:"Check the deployment's health: servers, lag, boards, schedules and feeds."`
	Runs        runsCmd        `cmd:"" group:"Operate" help:"List workflow runs, or show the steps of one."`
	Verify      verifyCmd      `cmd:"" group:"Operate" help:"Check the stored boards and counts against the ledger, and list each difference."`
	Rebuild     rebuildCmd     `cmd:"" group:"Operate" help:"Rebuild the stored boards and counts from the ledger, then verify them."`
	DeadLetters deadLettersCmd `cmd:"" group:"Operate" help:"List, replay and purge rejected events."`
	Positions   positionsCmd   `cmd:"" group:"Operate" help:"Show or set the offset that each Kafka partition is read from."`
	Keys        keysCmd        `cmd:"" group:"Operate" help:"Create, list and revoke API keys."`
	Rooms       roomsCmd       `cmd:"" group:"Operate" help:"Run waiting rooms for product drops."`
	Completion  completionCmd  `cmd:"" group:"Operate" help:"Print the script for tab completion in a shell."`

	DevBroker devBrokerCmd `cmd:"" hidden:"" help:"Run the Kafka broker of dev."`
}

// exitError ends the program with a status other than exitFailed. Its err may be nil.
type exitError struct {
	status int
	err    error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }

// usageError is for wrong usage that the flag parser cannot see.
func usageError(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

// exitFor is the one place where a command's error gets its exit status.
func exitFor(err error) *exitError {
	if _, is := errors.AsType[ledger.Invalid](err); is {
		return &exitError{exitUsage, err}
	}
	if exit, is := errors.AsType[*exitError](err); is {
		return exit
	}
	if bad, is := errors.AsType[*boards.BadParameter](err); is {
		return &exitError{exitUsage, fmt.Errorf("--%w", bad)} // the flags are named as the API's parameters are
	}
	return &exitError{exitFailed, err}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	go ops.SpareMemory(ctx)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func newParser(root *cli, options ...kong.Option) *kong.Kong {
	if info, found := debug.ReadBuildInfo(); found && version == "" {
		version = info.Main.Version
	}
	options = append(options,
		kong.Name("shelfrank"),
		kong.Description("Ranks a shop's products by its views, likes and orders.\n\nTry it: shelfrank dev --demo"),
		kong.Vars{"version": "shelfrank " + version},
		kong.HelpOptions{Compact: true, NoExpandSubcommands: true},
	)
	return kong.Must(root, options...)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var root cli
	parser := newParser(&root, kong.Writers(stdout, stderr), kong.BindTo(ctx, (*context.Context)(nil)), kong.BindTo(stdout, (*io.Writer)(nil)))
	kongplete.Complete(parser)
	if len(args) == 0 {
		args = []string{"--help"}
	}
	chosen, err := parser.Parse(args)
	if err != nil {
		parser.Errorf("%v (see --help)", err)
		return exitUsage
	}

	options := &slog.HandlerOptions{Level: root.LogLevel}
	var handler slog.Handler = slog.NewTextHandler(stderr, options)
	if root.LogFormat == "json" {
		handler = slog.NewJSONHandler(stderr, options)
	}
	slog.SetDefault(slog.New(handler))

	if err = chosen.Run(); err == nil {
		return 0
	}
	exit := exitFor(err)
	if exit.err != nil {
		parser.Errorf("%v", exit.err)
	}
	return exit.status
}
