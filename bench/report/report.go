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
	quotes []string
}

// Quote adds another program's output, under a title.
func (r *Report) Quote(title, text string) {
	r.quotes = append(r.quotes, fmt.Sprintf("\n### %s\n\n```\n%s\n```\n", title, strings.TrimSpace(text)))
	fmt.Fprint(r.Progress, text)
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

// Print prints the tables that have rows, and then the quotes.
func (r *Report) Print(out io.Writer) {
	for _, t := range r.tables {
		rule := slices.Repeat([]string{"---"}, len(t.Columns))
		fmt.Fprintf(out, "\n### %s\n\n%s\n%s\n%s\n", t.Title, line(t.Columns), line(rule), strings.Join(r.rows[t], "\n"))
	}
	fmt.Fprint(out, strings.Join(r.quotes, ""))
}

func line(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }
