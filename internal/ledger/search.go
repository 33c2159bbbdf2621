package ledger

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/cells"
)

// The product with that very id comes first, then names that start with the text, and parents before variants.
const searchProducts = `
	select number from products
	where concat_ws(' ', id, name, (select string_agg(value ->> 'name', ' ') from json_each(by_segment))) ~ all($1::text[])
	order by id = $2 desc, coalesce(name ~ $3, false) desc, parent is not null, length(name), id
	limit $4`

// SearchProducts returns the best matches among the products that have every word of text in their id or
// in one of their names, in upper or lower case. It reads the whole catalog, so give ctx a deadline.
func (l *Ledger) SearchProducts(ctx context.Context, text string, limit int) ([]cells.Product, error) {
	var words []string
	for word := range strings.FieldsSeq(text) {
		words = append(words, anyCase(word))
	}
	rows, _ := l.pool.Query(ctx, searchProducts, words, text, "^"+anyCase(text), limit)
	found, err := pgx.CollectRows(rows, pgx.RowTo[cells.Product])
	if err != nil {
		return nil, fmt.Errorf("search products: %w", err)
	}
	return found, nil
}

// anyCase returns a regular expression for text in any case. ILIKE would match Ä with ä only in some databases' locales.
func anyCase(text string) string {
	var pattern strings.Builder
	for _, letter := range text {
		cases := string(letter)
		for other := unicode.SimpleFold(letter); other != letter; other = unicode.SimpleFold(other) {
			cases += string(other)
		}
		if cases == string(letter) {
			pattern.WriteString(regexp.QuoteMeta(cases))
		} else {
			pattern.WriteString("[" + cases + "]")
		}
	}
	return pattern.String()
}
