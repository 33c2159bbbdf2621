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
)

// Exit statuses.
const (
	exitFailed   = 1
	exitUsage    = 2
	exitRejected = 3
)

// version is set by the release build.
var version string

type cli struct {
	LogLevel  slog.Level       `env:"SHELFRANK_LOG_LEVEL" default:"info" help:"debug, info, warn or error."`
	LogFormat string           `env:"SHELFRANK_LOG_FORMAT" enum:"text,json" default:"text" help:"text or json."`
	Version   kong.VersionFlag `help:"Print the version."`
}

// commands is filled by each command's file.
var commands []kong.Option

// command adds a command. Its Run method may take a context.Context, which
// SIGINT and SIGTERM end, and an io.Writer for standard output.
func command(name, group, help string, cmd any) {
	commands = append(commands, kong.DynamicCommand(name, help, group, cmd))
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

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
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
	return kong.Must(root, append(options, commands...)...)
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
	exit, special := errors.AsType[*exitError](err)
	if !special {
		exit = &exitError{exitFailed, err}
	}
	if exit.err != nil {
		parser.Errorf("%v", exit.err)
	}
	return exit.status
}
