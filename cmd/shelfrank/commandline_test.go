package main

import (
	"context"
	"encoding/csv"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

// commandLine runs commands on a new shop, in a folder that holds some files.
type commandLine struct {
	t   *testing.T
	run func(ctx context.Context, args []string, stdout, stderr io.Writer) (status int)
}

func newCommandLine(t *testing.T, files map[string]string) commandLine {
	t.Setenv("SHELFRANK_DATABASE_URL", testenv.Postgres(t))
	t.Setenv("SHELFRANK_TIMEZONE", "Europe/London")
	t.Setenv("SHELFRANK_CURRENCY", "GBP")
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	c := commandLine{t, run}
	c.expect("migrate", 0, "up to date")
	return c
}

func (c commandLine) expect(command string, status int, prints string, more ...string) string {
	c.t.Helper()
	var output strings.Builder
	if got := c.run(c.t.Context(), append(strings.Fields(command), more...), &output, &output); got != status || !strings.Contains(output.String(), prints) {
		c.t.Fatalf("shelfrank %s: status %d, want %d with %q in:\n%s", command, got, status, prints, &output)
	}
	return output.String()
}

// board checks some columns of a board's CSV, with rows set apart by commas.
func (c commandLine) board(flags, columns, want string, more ...string) {
	c.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(c.expect("top --all --format csv "+flags, 0, "", more...))).ReadAll()
	if err != nil {
		c.t.Fatal(err)
	}
	var got []string
	for _, row := range rows[1:] {
		var cells []string
		for _, column := range strings.Fields(columns) {
			cells = append(cells, row[slices.Index(rows[0], column)])
		}
		got = append(got, strings.Join(cells, " "))
	}
	if diff := gocmp.Diff(want, strings.Join(got, ", ")); diff != "" {
		c.t.Errorf("top %s %q (-want +got):\n%.2000s", flags, more, diff)
	}
}

const (
	importEvents = "import events --no-wait "
	thatDay      = "--date 2020-02-03 "
)

// importRealOrders imports the Online Retail data set with each country as a market, and returns its files.
func importRealOrders(t *testing.T) (commandLine, []string) {
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data/online-retail"), "*.csv"))
	binary := testenv.Binary(t)
	c := newCommandLine(t, nil)
	// Under the race detector, these orders would take minutes in this process.
	c.run = func(ctx context.Context, args []string, stdout, stderr io.Writer) int {
		command := exec.CommandContext(ctx, binary, args...)
		command.Stdout, command.Stderr = stdout, stderr
		_ = command.Run() // the status is -1 if it could not start
		return command.ProcessState.ExitCode()
	}
	c.expect(importEvents+`--type ORDER_CREATED --column orderId=InvoiceNo --column productId=StockCode --column occurredAt=InvoiceDate
		--column segment.market=Country`, exitRejected, "and 30 more values", files...)
	return c, files
}
