// Package report gathers figures and prints them as Markdown tables.
package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Table is a title and the names of its columns.
type Table struct {
	Title   string
	Columns []string
}

// Report holds rows until Print.
type Report struct {
	// Progress gets each row as it is added.
	Progress io.Writer

	tables []*Table
	rows   map[*Table][]string
}

// Add adds a row to a table.
func (r *Report) Add(t *Table, cells ...string) {
	if r.rows == nil {
		r.rows = map[*Table][]string{}
	}
	if r.rows[t] == nil {
		r.tables = append(r.tables, t)
	}
	r.rows[t] = append(r.rows[t], line(cells))
	fmt.Fprintln(r.Progress, line(cells))
}

// Print prints the tables that have rows.
func (r *Report) Print(out io.Writer) {
	for _, t := range r.tables {
		rule := slices.Repeat([]string{"---"}, len(t.Columns))
		fmt.Fprintf(out, "\n### %s\n\n%s\n%s\n%s\n", t.Title, line(t.Columns), line(rule), strings.Join(r.rows[t], "\n"))
	}
}

func line(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
