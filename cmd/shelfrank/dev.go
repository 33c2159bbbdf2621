package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/shelfrank/shelfrank/internal/demo"
	"github.com/shelfrank/shelfrank/internal/devstack"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

type devCmd struct {
	Dir          string   `env:"SHELFRANK_DEV_DIR" default:".shelfrank" type:"path" help:"Folder for the data, the logs and the env file."`
	FreePorts    bool     `env:"SHELFRANK_DEV_FREE_PORTS" help:"Listen on unused ports instead of the usual ones."`
	ServicesOnly bool     `env:"SHELFRANK_DEV_SERVICES_ONLY" xor:"roles" help:"Start the servers and migrate, but run no api, consumer or worker."`
	Demo         bool     `env:"SHELFRANK_DEV_DEMO" xor:"roles" help:"Fill a made-up shop with 60 days of history, and keep sending it traffic."`
	ForTests     bool     `hidden:"" help:"Run the command with the SHELFRANK_TEST_* settings of empty, throwaway servers."`
	Timezone     string   `env:"SHELFRANK_TIMEZONE" placeholder:"ZONE" help:"The shop's IANA time zone, such as Europe/London. The default is the one kept in --dir, or else UTC."`
	HTTPAddr     string   `name:"http-addr" env:"SHELFRANK_HTTP_ADDR" placeholder:"HOST:PORT" help:"Where the API listens. The default is 127.0.0.1:8080."`
	AdminKey     string   `env:"SHELFRANK_ADMIN_KEY" placeholder:"KEY" help:"Admin key. The default is a random one, kept in --dir."`
	KafkaTopics  []string `env:"SHELFRANK_KAFKA_TOPICS" placeholder:"TOPIC" help:"Topics to create and read. The default is catalog-events,order-events."`
	Command      []string `arg:"" optional:"" help:"After --, a command to run with the settings in its environment. dev then stops, with that command's exit status."`

	namespaceSettings `embed:""`
}

func (*devCmd) Help() string {
	return `Starts PostgreSQL, Redis, Temporal with its Web UI, a Kafka broker and the api, consumer and worker
on loopback, for development only.

Servers that this machine lacks are installed from conda-forge into your cache folder,
with micromamba, mamba or conda. When everything is ready, the settings are in DIR/env. Scores are public
unless SHELFRANK_PUBLIC_SCORES=false. Ctrl-C stops everything and keeps the data.

Examples:

	shelfrank dev --demo
	shelfrank dev --dir ~/my-shop --timezone Europe/London
	shelfrank dev --services-only --free-ports -- ./my-tests.sh`
}

func (c *devCmd) Validate() error {
	if c.Timezone == "" {
		return nil
	}
	_, err := ranking.NewCalendar(c.Timezone)
	return err
}

func (c *devCmd) Run(ctx context.Context, out io.Writer) error {
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	if c.ForTests {
		return c.runTests(ctx, binary)
	}
	err = c.serve(ctx, out, devstack.Config{
		Dir: c.Dir, Binary: binary, FreePorts: c.FreePorts, HTTPAddr: c.HTTPAddr, Timezone: c.Timezone,
		AdminKey: c.AdminKey, Namespace: string(c.Namespace), Topics: c.KafkaTopics, Progress: os.Stderr,
	})
	if ctx.Err() != nil && len(c.Command) == 0 {
		return nil // Ctrl-C is the way to end it, even while it is starting
	}
	return err
}

func (c *devCmd) serve(ctx context.Context, out io.Writer, config devstack.Config) error {
	stack, err := devstack.Open(ctx, config)
	if err != nil {
		return err
	}
	defer stack.Close()
	fmt.Fprintln(os.Stderr, "Starting PostgreSQL, Redis, Temporal and Kafka")
	if err := stack.Start(ctx); err != nil {
		return err
	}
	if err := stack.Migrate(ctx); err != nil {
		return err
	}
	if !c.ServicesOnly {
		if err := stack.StartRoles(ctx); err != nil {
			return err
		}
	}
	var storefront string
	if c.Demo {
		fmt.Fprintln(os.Stderr, "Filling a made-up shop and building its boards")
		shop, err := demo.Start(ctx, stack, c.Namespace.names(), c.FreePorts)
		if err != nil {
			return fmt.Errorf("demo: %w", err)
		}
		defer shop.Close()
		storefront = shop.URL
	}
	if err := stack.WriteEnv(); err != nil {
		return err
	}
	if len(c.Command) > 0 {
		return c.runCommand(ctx, stack, append(os.Environ(), stack.Env()...))
	}
	c.greet(out, stack, storefront)
	return stack.Supervise(ctx)
}

func (c *devCmd) runTests(ctx context.Context, binary string) error {
	dir, err := os.MkdirTemp("", "shelfrank-test-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	stack, err := devstack.Open(ctx, devstack.Config{Dir: dir, Binary: binary, FreePorts: true, Disposable: true, Progress: os.Stderr})
	if err != nil {
		return err
	}
	defer stack.Close()
	if err := stack.Start(ctx); err != nil {
		return err
	}
	// The developer's own settings may point at data that no test should touch.
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "SHELFRANK_") && !strings.HasPrefix(setting, "SHELFRANK_TEST_")
	})
	return c.runCommand(ctx, stack, append(env, stack.TestEnv()...))
}

func (c *devCmd) runCommand(ctx context.Context, stack *devstack.Stack, env []string) error {
	err := stack.Run(ctx, c.Command, env)
	exit, ended := errors.AsType[*exec.ExitError](err)
	if !ended {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return &exitError{status: 128 + int(status.Signal())} // as a shell reports it
	}
	return &exitError{status: exit.ExitCode()}
}

// devBrokerCmd is how dev gives the Kafka broker a process of its own.
type devBrokerCmd struct {
	Port int    `arg:"" help:"Loopback port to listen on."`
	Dir  string `arg:"" help:"Folder for the records."`
}

func (c *devBrokerCmd) Run(ctx context.Context) error {
	return devstack.ServeKafka(ctx, c.Port, c.Dir)
}
