package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

func printJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func orDash[T any](value *T) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprint(*value)
}

// table aligns columns. Errors are kept for Flush.
type table struct{ *tabwriter.Writer }

func newTable(out io.Writer) table { return table{tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)} }

func (t table) line(text string) { _, _ = fmt.Fprintln(t, text) }

// row keeps a shop's text from breaking the columns or steering the terminal.
func (t table) row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = withoutControls(fmt.Sprint(cell))
	}
	t.line(strings.Join(texts, "\t"))
}

func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// shopClock formats a time in the shop's zone.
func shopClock(t time.Time, zone *time.Location) string {
	return either(t.IsZero(), "-", t.In(zone).Format(time.DateTime))
}

// either returns a if first is true, and else b.
func either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

func counted[N int | int64](count N, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
