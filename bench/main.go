// Command bench measures shelfrank beside the usual ways of doing its work, and prints Markdown tables.
//
// It starts servers of its own and runs the real binary through Kafka, HTTP, the command line and Temporal.
// Every board is compared with a baseline's, or with one worked out from the seeded data, and a difference
// fails the run. A missed target does not. Each scenario's method is in its comment.
//
//	make bench
//	make bench ARGS='-only mix -alone -runs 1 -profile /tmp/profiles'
//	go tool pprof -top /tmp/profiles/the-real-mix/consumer-*.cpu
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/shelfrank/shelfrank/bench/report"
	"github.com/shelfrank/shelfrank/bench/rig"
)

type options struct {
	only, dir, profiles, binary, orders string
	scale                               float64
	runs                                int
	alone                               bool
}

// bench is what scenarios work with.
type bench struct {
	options
	*rig.Rig
	report.Report
	scratch string // a folder that is deleted at the end
}

func main() {
	var o options
	flag.StringVar(&o.only, "only", "", "run only these `scenarios` or groups, separated by commas")
	flag.Float64Var(&o.scale, "scale", 1, "multiply sizes and spans by this; targets are meant for 1")
	flag.IntVar(&o.runs, "runs", 3, "how often each side-by-side figure is taken")
	flag.BoolVar(&o.alone, "alone", false, "leave out Flink and the set-based baseline, to tune with -profile")
	flag.StringVar(&o.dir, "dir", "", "keep logs and the large data sets in this `folder`; delete it when the storage format changes")
	flag.StringVar(&o.profiles, "profile", "", "write the roles' CPU and heap profiles to this `folder`, which slows them a little")
	flag.StringVar(&o.binary, "shelfrank", "", "the `binary` to measure; by default it is built from this checkout")
	flag.StringVar(&o.orders, "orders", "../shared/data/online-retail", "the `folder` with the CSV files of the UCI Online Retail data set")
	list := flag.Bool("list", false, "list the scenarios")
	flag.Parse()
	if *list {
		listScenarios(os.Stdout)
		return
	}
	chosen, err := choose(o.only)
	if o.scale <= 0 || o.runs < 1 || flag.NArg() > 0 {
		err = errors.New("-scale and -runs must be above 0, and scenarios are chosen with -only")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, o, chosen, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// run goes on after a scenario fails, and prints what the others measured.
func run(ctx context.Context, o options, chosen []scenario, out, progress io.Writer) (err error) {
	b := &bench{options: o, Report: report.Report{Progress: progress}}
	if b.scratch, err = os.MkdirTemp("", "shelfrank-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	if b.dir == "" {
		b.dir = b.scratch
	}
	if b.binary == "" {
		if b.binary, err = b.build(ctx, "cmd/shelfrank"); err != nil {
			return err
		}
	}
	if b.Rig, err = rig.Open(ctx, b.dir, b.binary); err != nil {
		return err
	}
	defer b.Close()
	b.Profiles = b.profiles

	for _, s := range chosen {
		fmt.Fprintf(progress, "== %s\n", s.name)
		took, failure := rig.Time(func() error { return s.run(b, ctx) })
		if failure != nil {
			fmt.Fprintln(progress, "FAILED:", failure)
			err = errors.Join(err, fmt.Errorf("%s: %w", s.name, failure))
		}
		fmt.Fprintf(progress, "== %s took %s\n", s.name, report.Duration(took))
		if ctx.Err() != nil {
			break
		}
	}
	fmt.Fprintf(out, "%d cores, %s/%s, %s, scale %g, runs %d\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version(), b.scale, b.runs)
	b.Print(out)
	return err
}

// build compiles a command of this module, and returns the program's path.
func (b *bench) build(ctx context.Context, command string) (string, error) {
	path := filepath.Join(b.scratch, filepath.Base(command))
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", path, "github.com/shelfrank/shelfrank/"+command).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", command, err, output)
	}
	return path, nil
}
