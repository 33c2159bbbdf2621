package boards

import (
	"encoding/csv"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/ranking"
)

// byteOrderMark makes Excel read a file as UTF-8.
const byteOrderMark = "\uFEFF"

// column is one column of a CSV file.
type column struct {
	name string
	cell func(*Item) string
}

func countColumn(name string, count func(*Breakdown) int64) column {
	return breakdownColumn(name, func(b *Breakdown) string { return strconv.FormatInt(count(b), 10) })
}

func breakdownColumn(name string, cell func(*Breakdown) string) column {
	return column{name, func(item *Item) string {
		if item.Filled {
			return ""
		}
		return cell(item.Breakdown)
	}}
}

// The columns, in the groups that a file has or lacks.
var (
	keyColumns = []column{
		{"rank", func(item *Item) string { return strconv.Itoa(item.Rank) }},
		{"productId", func(item *Item) string { return asText(item.ProductID) }},
	}
	nameColumns = []column{
		{"productName", func(item *Item) string { return asText(orEmpty(item.ProductName)) }},
		{"brandName", func(item *Item) string { return asText(orEmpty(item.BrandName)) }},
		{"price", func(item *Item) string { return orEmpty(item.Price) }},
		{"previousRank", func(item *Item) string { return rankText(item.PreviousRank) }},
	}
	scoreColumns = []column{{"score", func(item *Item) string { return item.Score.String() }}}
	countColumns = []column{
		countColumn("views", func(b *Breakdown) int64 { return b.Views }),
		countColumn("likes", func(b *Breakdown) int64 { return b.Likes }),
		countColumn("orders", func(b *Breakdown) int64 { return b.Orders }),
		countColumn("units", func(b *Breakdown) int64 { return b.Units }),
		breakdownColumn("revenue", func(b *Breakdown) string { return b.Revenue.String() }),
		breakdownColumn("carriedOver", func(b *Breakdown) string { return b.CarriedOver.String() }),
	}
	presentColumns = []column{
		{"presentRank", func(item *Item) string { return rankText(item.Present.Rank) }},
		{"presentScore", func(item *Item) string { return orEmpty(item.Present.Score) }},
	}
	listColumns  = []column{{"filled", func(item *Item) string { return strconv.FormatBool(item.Filled) }}}
	offerColumns = []column{
		{"currency", func(item *Item) string { return orEmpty(item.Currency) }},
		{"url", func(item *Item) string { return asText(orEmpty(item.URL)) }},
		{"inStock", func(item *Item) string { return strconv.FormatBool(item.InStock) }},
		{"hidden", func(item *Item) string { return strconv.FormatBool(item.Hidden) }},
	}
)

func signalColumns(signals ranking.Signals) (columns []column) {
	for _, s := range signals {
		columns = append(columns, countColumn(s.Name, func(b *Breakdown) int64 { return b.Signals[s.Name] }))
	}
	return columns
}

func onlyIf(wanted bool, columns []column) []column {
	if !wanted {
		return nil
	}
	return columns
}

// WriteCSV writes the page for a spreadsheet, with the columns that its items have.
func (p *Page) WriteCSV(w io.Writer, scores, breakdown bool) error {
	columns := slices.Concat(keyColumns, nameColumns, onlyIf(scores, scoreColumns), onlyIf(breakdown, countColumns),
		onlyIf(p.Weights != nil, presentColumns), offerColumns, onlyIf(p.List != "", listColumns), onlyIf(breakdown, signalColumns(p.Signals)))
	return writeCSV(w, columns, func(yield func([]Item, error) bool) { yield(p.Content, nil) })
}

// WriteCSV writes the export as rank, productId and score, and with details, the other columns of a page.
func (e *Export) WriteCSV(w io.Writer, details bool) error {
	return writeCSV(w, slices.Concat(keyColumns, scoreColumns, onlyIf(details, slices.Concat(nameColumns, countColumns, offerColumns, signalColumns(e.Signals)))), e.Items)
}

func writeCSV(w io.Writer, columns []column, parts iter.Seq2[[]Item, error]) error {
	out, row := csv.NewWriter(w), make([]string, len(columns))
	for i, c := range columns {
		row[i] = c.name
	}
	row[0] = byteOrderMark + row[0]
	if err := out.Write(row); err != nil {
		return err
	}
	for items, err := range parts {
		for at := 0; err == nil && at < len(items); at++ {
			for i, c := range columns {
				row[i] = c.cell(&items[at])
			}
			err = out.Write(row)
		}
		if err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// asText keeps a spreadsheet from running a shop's text as a formula.
func asText(text string) string {
	if trimmed := strings.TrimLeft(text, " \n"); trimmed != "" && strings.ContainsRune("=+-@\t\r", rune(trimmed[0])) {
		return "'" + text
	}
	return text
}

func orEmpty[T ~string](text *T) string {
	if text == nil {
		return ""
	}
	return string(*text)
}

func rankText(rank *int) string {
	if rank == nil {
		return ""
	}
	return strconv.Itoa(*rank)
}
