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
	table := newTable(out)
	table.line(title(page.Heading))
	switch {
	case len(page.Content) > 0 && page.List != "":
		return printList(table, page.Content)
	case len(page.Content) > 0:
	case page.Category != "" || page.Brand != "":
		table.line("No product is on this board. Names of categories and brands must match the catalog's, in case too.")
		return table.Flush()
	case len(page.Segment) > 0:
		table.line("No product is on this board. For the names and values of segments, see shelfrank segments list.")
		return table.Flush()
	default:
		table.line("No product is on this board.")
		return table.Flush()
	}

	header := []any{"RANK", "BEFORE", "PRODUCT", "NAME", strings.ToUpper(string(page.By))}
	if page.Weights != nil {
		table.line("With " + page.Weights.String())
		header = append(header, "PRESENT RANK", "PRESENT SCORE")
	}
	table.line("")
	// A further signal gets a column only if the page has some of it.
	signals := slices.DeleteFunc(slices.Clone(page.Signals), func(s ranking.Signal) bool {
		return !slices.ContainsFunc(page.Content, func(item boards.Item) bool { return item.Breakdown.Signals[s.Name] != 0 })
	})
	header = append(header, "VIEWS", "LIKES", "ORDERS", "SOLD")
	for _, s := range signals {
		header = append(header, strings.ToUpper(s.Name))
	}
	table.row(header...)
	for _, item := range page.Content {
		row := append(leadingCells(item), item.Score)
		if item.Present != nil {
			row = append(row, orDash(item.Present.Rank), orDash(item.Present.Score))
		}
		row = append(row, item.Breakdown.Views, item.Breakdown.Likes, item.Breakdown.Orders, item.Breakdown.Units)
		for _, s := range signals {
			row = append(row, item.Breakdown.Signals[s.Name])
		}
		table.row(append(row, notesOn(item)...)...)
	}
	return table.Flush()
}

func printList(table table, items []boards.Item) error {
	table.line("\nRANK\tBEFORE\tPRODUCT\tNAME\tSCORE\tORDERS IN YEAR")
	for _, item := range items {
		values := []any{"-", "-", "(filled)"}
		if !item.Filled {
			values = []any{item.Score, orDash(item.Breakdown.OrdersInYear)}
		}
		table.row(slices.Concat(leadingCells(item), values, notesOn(item))...)
	}
	return table.Flush()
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

func title(h boards.Heading) string {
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
