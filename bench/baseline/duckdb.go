package baseline

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/shelfrank/shelfrank/bench/board"
	"github.com/shelfrank/shelfrank/bench/rig"
)

const duckDBPackage = "duckdb-cli=1.5.1"

// DuckDB is a running `duckdb` program that holds the month in memory, and uses every core.
type DuckDB struct {
	process *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Scanner
}

// OpenDuckDB gives DuckDB the rows of LoadMonth, through a file in scratch, and warms it with one query.
func OpenDuckDB(ctx context.Context, store *rig.Store, scratch string) (*DuckDB, error) {
	program, err := findDuckDB(ctx)
	if err != nil {
		return nil, err
	}
	if err := exportRows(ctx, store, filepath.Join(scratch, "daily_rows.csv")); err != nil {
		return nil, err
	}
	d := &DuckDB{process: exec.CommandContext(ctx, program, "-batch", "-bail", "-list", "-noheader", "-separator", " ")}
	d.process.Dir, d.process.Stderr = scratch, os.Stderr
	input, inputErr := d.process.StdinPipe()
	output, outputErr := d.process.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, d.process.Start()); err != nil {
		return nil, err
	}
	d.input, d.output = input, bufio.NewScanner(output)
	if _, err := d.ask(dailyRows + `; copy daily_rows from 'daily_rows.csv' (header false);` + monthQuery(board.Default)); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func exportRows(ctx context.Context, store *rig.Store, path string) error {
	conn, err := store.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	_, err = conn.Conn().PgConn().CopyTo(ctx, out, `copy daily_rows to stdout (format csv)`)
	return errors.Join(err, out.Flush(), file.Close())
}

// Month returns the month's board under some weights.
func (d *DuckDB) Month(_ context.Context, w board.Weights) (board.Board, error) {
	return d.ask(monthQuery(w))
}

func (d *DuckDB) ask(sql string) (top board.Board, err error) {
	if _, err := fmt.Fprintf(d.input, "%s;\nselect 'end';\n", sql); err != nil {
		return nil, err
	}
	for d.output.Scan() {
		if d.output.Text() == "end" {
			return top, nil
		}
		var (
			product string
			points  int64
		)
		if _, err := fmt.Sscan(d.output.Text(), &product, &points); err != nil {
			return nil, fmt.Errorf("read DuckDB's %q: %w", d.output.Text(), err)
		}
		top = append(top, board.NewLine(product, points))
	}
	return nil, errors.Join(errors.New("DuckDB has ended"), d.output.Err())
}

// Close ends the program.
func (d *DuckDB) Close() {
	_ = d.input.Close()
	_ = d.process.Wait() // ask has reported any failure
}

// findDuckDB takes the program on PATH, or else installs it from conda-forge into the user's cache folder.
func findDuckDB(ctx context.Context) (string, error) {
	if path, err := exec.LookPath("duckdb"); err == nil {
		return path, nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "shelfrank", strings.ReplaceAll(duckDBPackage, "=", "-"))
	path := filepath.Join(prefix, "bin", "duckdb")
	if exec.CommandContext(ctx, path, "--version").Run() == nil {
		return path, nil
	}
	install := exec.CommandContext(ctx, "micromamba", "create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", duckDBPackage)
	if output, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("put duckdb on PATH, or micromamba to install it: %w\n%s", err, output)
	}
	return path, nil
}
