package main

import (
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/shelfrank/shelfrank/internal/devstack"
)

// greet prints the addresses, and commands that work as pasted into another terminal in any folder.
func (c *devCmd) greet(w io.Writer, stack *devstack.Stack, storefront string) {
	line := func(label, value string) { fmt.Fprintf(w, "  %-16s %s\n", label, value) }
	envFile := shellQuote(stack.EnvFile())
	database, _ := url.Parse(stack.DatabaseURL) // the stack built it

	fmt.Fprint(w, "\nshelfrank is ready. Ctrl-C stops it and keeps the data.\n\n")
	if c.Demo {
		line("Storefront", storefront)
	}
	if !c.ServicesOnly {
		line("Dashboard, API", "http://"+stack.HTTPAddr)
	}
	line("Temporal Web UI", stack.TemporalUIURL)
	line("Temporal", stack.Temporal.Addr)
	line("Kafka", stack.Kafka.Addr)
	line("PostgreSQL", database.Redacted())
	line("Redis", stack.RedisURL)
	line("Logs", filepath.Dir(stack.Postgres.Log))
	line("Settings, keys", stack.EnvFile())

	fmt.Fprintf(w, "\nPoint another terminal at it:\n\n  set -a; . %s; set +a; export TEMPORAL_ADDRESS=%s%s\n",
		envFile, stack.Temporal.Addr, pathSetting(stack.Binary, stack.TemporalCLI))
	if c.ServicesOnly {
		fmt.Fprintln(w)
		return
	}
	temporal := programName(stack.TemporalCLI) + " schedule list --address " + stack.Temporal.Addr
	fmt.Fprintf(w, "\nThree commands to try:\n\n  curl -s 'http://%s/api/v1/rankings?size=3'\n  (set -a; . %s; %s top --period weekly)\n  %s\n\n",
		stack.HTTPAddr, envFile, programName(stack.Binary), temporal)
}

// pathSetting is the argument of export that makes PATH lead to the programs, or nothing if it does already.
func pathSetting(programs ...string) string {
	var folders string
	for _, path := range programs {
		if !onPath(path) {
			folders += shellQuote(filepath.Dir(path)) + ":"
		}
	}
	if folders == "" {
		return ""
	}
	return " PATH=" + folders + `"$PATH"`
}

// programName names a program by its bare name if PATH leads to it, and otherwise by its path.
func programName(path string) string {
	if onPath(path) {
		return shellQuote(filepath.Base(path))
	}
	return shellQuote(path)
}

func onPath(path string) bool {
	found, err := exec.LookPath(filepath.Base(path))
	return err == nil && found == path
}

var plainWord = regexp.MustCompile(`^[\w./@:+-]+$`)

func shellQuote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
