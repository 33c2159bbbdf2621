package ledger

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/facts"
)

// CatalogColumn is a column of products that follows from a product's facts.
type CatalogColumn struct {
	Name string
	// Read is SQL that gives the column of the product p as text. write is SQL that turns such a text, @, into the column's value.
	Read, write string
}

const (
	parentColumn = iota
	inStockColumn
	brandColumn
	categoriesColumn
)

// CatalogColumns lists the columns of a CatalogRow, in order.
var CatalogColumns = [...]CatalogColumn{
	parentColumn: {
		"parent", `case when p.parent is not null then coalesce((select id from products where number = p.parent), '#' || p.parent) end`,
		`case when @ <> '' then (select number from products where id = @) end`,
	},
	inStockColumn:    {"in_stock", `p.in_stock::text`, `@::boolean`},
	brandColumn:      {"brand", `p.brand`, `nullif(@, '')`},
	categoriesColumn: {"categories", `array_to_string(p.categories, E'\n')`, `string_to_array(@, E'\n')`},
	{"hidden", `p.hidden::text`, `@::boolean`},
	{"name", `p.name`, `nullif(@, '')`},
	{"price", `p.price::text`, `nullif(@, '')::numeric`},
	{"image_url", `p.image_url`, `nullif(@, '')`},
	{"url", `p.url`, `nullif(@, '')`},
	{"launched_at", `to_char(p.launched_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')`, `nullif(@, '')::timestamptz`},
	{"attributes", `p.attributes`, `nullif(@, '')`},
	{"by_segment", `p.by_segment::text`, `nullif(@, '')::json`},
	{"availability", `array_to_string(p.availability, ',')`, `string_to_array(nullif(@, ''), ',')::integer[]`},
}

// updateProducts takes a version, the ids, and an array for each of the CatalogColumns.
var updateProducts = func() string {
	var set, arrays, names string
	for i, column := range CatalogColumns {
		set += ", " + column.Name + " = " + strings.ReplaceAll(column.write, "@", "f."+column.Name)
		arrays += fmt.Sprintf(", $%d::text[]", i+3)
		names += ", " + column.Name
	}
	return `update products p set version = $1` + set + ` from unnest($2::text[]` + arrays + `) f (id` + names + `) where p.id = f.id`
}()

// CatalogRow is the text of each of the CatalogColumns. Null is empty.
type CatalogRow [len(CatalogColumns)]string

// CatalogRowOf returns the row that a product's facts give.
func CatalogRowOf(id string, p facts.Product) CatalogRow {
	f, segments := p.Fields()
	if f[facts.Parent] == id {
		f[facts.Parent] = ""
	}
	bySegment, availability := encodeOverrides(segments)
	return CatalogRow{
		f[facts.Parent], strconv.FormatBool(f[facts.InStock] != "false"), f[facts.Brand], f[facts.Categories],
		strconv.FormatBool(f[facts.Hidden] == "true"), f[facts.Name], f[facts.Price], f[facts.ImageURL], f[facts.URL], f[facts.LaunchedAt], f[facts.Attributes],
		bySegment, availability,
	}
}
