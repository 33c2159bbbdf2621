package baseline

import (
	"context"
	_ "embed" // for the job
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/internal/devstack"
)

// FlinkName names the peer in a table.
const FlinkName = "Flink SQL 2.2"

//go:embed TopProducts.java
var flinkJob []byte

// Flink is a running Java machine that ranks files of events, on every core and with its state on the heap.
// It reads no broker, writes nowhere but to its checkpoints, and keeps no board for a segment.
type Flink struct {
	*program
	dedupeBy string
}

// OpenFlink starts Flink, and installs it the first time. With visitors, it counts a view once for a visitor and hour.
func OpenFlink(ctx context.Context, scratch string, visitors bool) (*Flink, error) {
	java, javaErr := devstack.FindOrInstall(ctx, "java", "openjdk=17")
	libraries, jarsErr := devstack.Install(ctx, io.Discard, "apache-flink-libraries=2.2.0", "--no-deps")
	jars := filepath.Join(libraries, "pyflink", "lib")
	job := filepath.Join(scratch, "TopProducts.java")
	if err := errors.Join(javaErr, jarsErr, os.WriteFile(job, flinkJob, 0o600)); err != nil {
		return nil, err
	}
	f := &Flink{dedupeBy: "ids"}
	if visitors {
		f.dedupeBy = "visitors"
	}
	var err error
	f.program, err = startProgram(ctx, scratch, java, "-Xms6g", "-Xmx6g", "-XX:+UseParallelGC", "-Djava.io.tmpdir="+scratch,
		"-cp", filepath.Join(jars, "*"), job, filepath.Join(scratch, "checkpoints"))
	return f, err
}

// flinkChange is a row that joins (+) or leaves (-) the board.
var flinkChange = regexp.MustCompile(`([+-])[IUD]\[.+, (.+), (\d+)\]$`)

// Top ranks a file or a folder of one day's events. The time is from the job's submission to the last change of its board.
func (f *Flink) Top(path string) (top board.Board, took time.Duration, err error) {
	var started time.Time
	tally := board.Tally{}
	err = f.ask(fmt.Sprintf("%s file://%s", f.dedupeBy, path), func(line string) (err error) {
		switch change := flinkChange.FindStringSubmatch(line); {
		case line == "start":
			started = time.Now()
		case change == nil: // its log
		case change[1] == "-":
			delete(tally, change[2])
		default:
			took = time.Since(started)
			tally[change[2]], err = strconv.ParseInt(change[3], 10, 64)
		}
		return err
	})
	return tally.Top(), took, err
}
