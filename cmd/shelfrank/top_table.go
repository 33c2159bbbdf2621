package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func printBoard(out io.Writer, page *boards.Page) error {
	t := newTable(out)
	t.line(boardTitle(page.Heading))
	switch {
	case len(page.Content) == 0:
		t.line("No product is on this board." + emptyBoardHint(page.Heading))
	case page.List != "":
		printListRows(t, page.Content)
	default:
		printBoardRows(t, page)
	}
	return t.Flush()
}

func emptyBoardHint(h boards.Heading) string {
	switch {
	case h.Category != "" || h.Brand != "":
		return " Categories and brands must be spelled as in the catalog, capitals included. A nested category needs its full path."
	case len(h.Segment) > 0:
		return " For the names and values of segments, see shelfrank segments list."
	}
	return ""
}

func printBoardRows(t table, page *boards.Page) {
	header := []any{"RANK", "BEFORE", "PRODUCT", "NAME", strings.ToUpper(string(page.By))}
	if page.Weights != nil {
		t.line("With " + page.Weights.String())
		header = append(header, "PRESENT RANK", "PRESENT SCORE")
	}
	t.line("")
	// A signal such as cart gets a column only if a product on the page has a count of it.
	signals := slices.DeleteFunc(slices.Clone(page.Signals), func(s ranking.Signal) bool {
		return !slices.ContainsFunc(page.Content, func(item boards.Item) bool { return item.Breakdown.Signals[s.Name] != 0 })
	})
	header = append(header, "VIEWS", "LIKES", "ORDERS", "SOLD")
	for _, s := range signals {
		header = append(header, strings.ToUpper(s.Name))
	}
	t.row(header...)
	for _, item := range page.Content {
		row := append(leadingCells(item), item.Score)
		if item.Present != nil {
			row = append(row, orDash(item.Present.Rank), orDash(item.Present.Score))
		}
		row = append(row, item.Breakdown.Views, item.Breakdown.Likes, item.Breakdown.Orders, item.Breakdown.Units)
		for _, s := range signals {
			row = append(row, item.Breakdown.Signals[s.Name])
		}
		t.row(append(row, notesOn(item)...)...)
	}
}

func printListRows(t table, items []boards.Item) {
	t.line("")
	t.row("RANK", "BEFORE", "PRODUCT", "NAME", "SCORE", "ORDERS IN YEAR")
	for _, item := range items {
		values := []any{"-", "-", "(filled)"}
		if !item.Filled {
			values = []any{item.Score, orDash(item.Breakdown.OrdersInYear)}
		}
		t.row(slices.Concat(leadingCells(item), values, notesOn(item))...)
	}
}

func leadingCells(item boards.Item) []any {
	return []any{item.Rank, orDash(item.PreviousRank), item.ProductID, fmt.Sprintf("%.40s", orDash(item.ProductName))}
}

// notesOn says why shoppers do not see an item.
func notesOn(item boards.Item) []any {
	switch {
	case item.Blocked:
		return []any{"(blocked)"}
	case item.Hidden:
		return []any{"(hidden)"}
	case !item.InStock:
		return []any{"(sold out)"}
	}
	return nil
}

func boardTitle(h boards.Heading) string {
	when := h.From.String() + " to " + h.To.String()
	if !h.Hour.IsZero() {
		when = h.Hour.Format("2006-01-02 15:04 MST")
	} else if h.From == h.To {
		when = h.To.String()
	}
	words := fmt.Sprintf("%s %s, by %s", h.Period, when, h.By)
	if h.List != "" {
		words = fmt.Sprintf("The list %s on %s, half-life %v %s", h.List, h.To, h.HalfLifeDays, either(h.HalfLifeDays == 1, "day", "days"))
	}
	for _, group := range [...]string{h.Category, h.Brand} {
		if group != "" {
			words += ", in " + strconv.Quote(group)
		}
	}
	if h.Variants != "" {
		words += ", variants " + h.Variants
	}
	if len(h.Segment) > 0 {
		words += ", for " + strings.Join(h.Segment, ", ")
	}
	return words
}
