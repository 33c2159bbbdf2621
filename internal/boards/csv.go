package boards

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// byteOrderMark makes Excel read a file as UTF-8.
const byteOrderMark = "\uFEFF"

// WriteCSV writes the page for a spreadsheet, with the columns that its items have.
func (p *Page) WriteCSV(w io.Writer, scores, breakdown bool) error {
	header := []string{byteOrderMark + "rank", "productId", "productName", "brandName", "price", "previousRank"}
	if scores {
		header = append(header, "score")
	}
	if breakdown {
		header = append(header, "views", "likes", "orders", "units", "revenue", "carriedOver")
	}
	if p.Weights != nil {
		header = append(header, "presentRank", "presentScore")
	}
	header = append(header, "currency", "url", "inStock")
	for i := 0; breakdown && i < len(p.Signals); i++ {
		header = append(header, p.Signals[i].Name)
	}
	rows := [][]string{header}
	for _, item := range p.Content {
		row := []string{
			strconv.Itoa(item.Rank), asText(item.ProductID), asText(orEmpty(item.ProductName)), asText(orEmpty(item.BrandName)),
			orEmpty(item.Price), rankText(item.PreviousRank),
		}
		if scores {
			row = append(row, item.Score.String())
		}
		if b := item.Breakdown; breakdown {
			for _, count := range [...]int64{b.Views, b.Likes, b.Orders, b.Units} {
				row = append(row, strconv.FormatInt(count, 10))
			}
			row = append(row, b.Revenue.String(), b.CarriedOver.String())
		}
		if item.Present != nil {
			row = append(row, rankText(item.Present.Rank), orEmpty(item.Present.Score))
		}
		row = append(row, orEmpty(item.Currency), asText(orEmpty(item.URL)), strconv.FormatBool(item.InStock))
		for i := 0; breakdown && i < len(p.Signals); i++ {
			row = append(row, strconv.FormatInt(item.Breakdown.Signals[p.Signals[i].Name], 10))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// WriteCSV writes entries as rank, productId and score.
func WriteCSV(w io.Writer, entries []mirror.Entry) error {
	out := csv.NewWriter(w)
	err := out.Write([]string{byteOrderMark + "rank", "productId", "score"})
	for i := 0; err == nil && i < len(entries); i++ {
		err = out.Write([]string{strconv.Itoa(i + 1), asText(entries[i].ID), ranking.Show(entries[i].Value)})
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
