package devstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/deploy"
)

// program is a server that is used where it is found, and installed from conda-forge where it is not.
type program struct {
	name     string
	beside   string   // another program that must be in the same folder
	offPath  []string // patterns of the places where system packages put it
	oldest   int      // major version
	newest   int      // major version; 0 for any
	condaPkg string
	byHand   string
}

var (
	postgresProgram = program{
		name: "postgres", beside: "initdb", oldest: 15, condaPkg: "postgresql",
		offPath: []string{
			"/usr/lib/postgresql/*/bin/postgres", "/usr/pgsql-*/bin/postgres",
			"/opt/homebrew/opt/postgresql@*/bin/postgres", "/usr/local/opt/postgresql@*/bin/postgres",
		},
		byHand: "`sudo apt install postgresql` or `brew install postgresql@18`",
	}
	redisProgram = program{
		name: "redis-server", oldest: 7, condaPkg: "redis-server",
		byHand: "`sudo apt install redis-server` or `brew install redis`",
	}
	temporalProgram = program{
		name: "temporal", condaPkg: "temporalio-cli", // any version: conda-forge's build calls itself 0.0.0
		byHand: "`brew install temporal`, or from https://github.com/temporalio/cli/releases (apt has no package)",
	}
)

// find returns the path of a usable copy of the program, which it installs if there is none.
func (p program) find(ctx context.Context, progress io.Writer) (string, error) {
	for _, path := range p.candidates() {
		if resolved, ok := p.usable(ctx, path); ok {
			return resolved, nil
		}
	}
	path, err := p.install(ctx, progress)
	if err != nil {
		return "", err
	}
	if _, ok := p.usable(ctx, path); !ok {
		return "", errors.Join(ctx.Err(), fmt.Errorf("%s does not run, or is not %s", path, p.wanted()))
	}
	return path, nil
}

func (p program) wanted() string {
	switch p.oldest {
	case 0:
		return p.name
	case p.newest:
		return fmt.Sprintf("%s %d, which wrote the data in --dir", p.name, p.oldest)
	default:
		return fmt.Sprintf("%s %d or later", p.name, p.oldest)
	}
}

func (p program) candidates() []string {
	var paths []string
	if path, err := exec.LookPath(p.name); err == nil {
		paths = append(paths, path)
	}
	for _, pattern := range p.offPath {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		slices.Reverse(matches)              // newest first
		paths = append(paths, matches...)
	}
	return paths
}

var majorVersion = regexp.MustCompile(`\d+`)

func (p program) usable(ctx context.Context, path string) (resolved string, ok bool) {
	if p.beside != "" {
		// Only then are links followed: Debian's redis-server is a link to a program that acts on its name.
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return "", false
		}
		if _, err := os.Stat(filepath.Join(filepath.Dir(target), p.beside)); err != nil {
			return "", false
		}
		path = target
	}
	version, err := exec.CommandContext(ctx, path, "--version").Output()
	if err != nil {
		return "", false
	}
	major, err := strconv.Atoi(string(majorVersion.Find(version)))
	return path, err == nil && major >= p.oldest && (p.newest == 0 || major <= p.newest)
}

// install puts the pinned package into the user's cache folder, unless it is there already.
func (p program) install(ctx context.Context, progress io.Writer) (string, error) {
	prefix, err := Install(ctx, progress, p.pin())
	if errors.Is(err, errNoInstaller) {
		return "", fmt.Errorf("found no %s: install it with %s, or %w", p.wanted(), p.byHand, err)
	} else if err != nil {
		return "", fmt.Errorf("%w\nYou can also install it yourself, with %s", err, p.byHand)
	}
	return filepath.Join(prefix, "bin", p.name), nil
}

func (p program) pin() string {
	for pin := range strings.FieldsSeq(deploy.DevServers) {
		if strings.HasPrefix(pin, p.condaPkg+"=") {
			return pin
		}
	}
	panic("deploy/dev-servers.txt does not pin " + p.condaPkg)
}
