package ledger

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shelfrank/shelfrank/internal/facts"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

// CatalogColumn is a column of products that follows from a product's facts.
type CatalogColumn struct {
	Name string
	// Read gives the column of the product p as text, and write makes it of the text @.
	Read, write string
}

const (
	parentColumn = iota
	inStockColumn
	brandColumn
	categoriesColumn
)

// CatalogColumns are those of a CatalogRow.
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
		arrays, names = arrays+fmt.Sprintf(", $%d::text[]", i+3), names+", "+column.Name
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
	bySegment, availability := spellOverrides(segments)
	return CatalogRow{
		f[facts.Parent], strconv.FormatBool(f[facts.InStock] != "false"), f[facts.Brand], f[facts.Categories],
		strconv.FormatBool(f[facts.Hidden] == "true"), f[facts.Name], f[facts.Price], f[facts.ImageURL], f[facts.URL], f[facts.LaunchedAt], f[facts.Attributes],
		bySegment, availability,
	}
}

// Override is what one segment shows of a product in place of the whole shop's. An empty field is the whole shop's.
type Override struct {
	Name     string `json:"name,omitempty"`
	Price    string `json:"price,omitempty"`
	Currency string `json:"currency,omitempty"`
	URL      string `json:"url,omitempty"`
	ImageURL string `json:"imageUrl,omitempty"`
}

// Availability is what a segment says of whether a product is shown and in stock. With neither
// of a pair of flags, the whole shop's holds. It is stored in the low bits, under the combination.
type Availability uint8

// The flags of an Availability.
const (
	Hidden Availability = 1 << iota
	Shown
	OutOfStock
	InStock
	availabilityBits = iota
)

// SegmentAvailability is one element of products.availability.
type SegmentAvailability int32

// Split returns its two parts.
func (s SegmentAvailability) Split() (ranking.Combination, Availability) {
	return ranking.Combination(s >> availabilityBits), Availability(s & (1<<availabilityBits - 1))
}

func spellOverrides(segments map[ranking.Combination]facts.Fields) (bySegment, availability string) {
	if len(segments) == 0 {
		return "", ""
	}
	either := func(text string, ifTrue, ifFalse Availability) Availability {
		return map[string]Availability{"true": ifTrue, "false": ifFalse}[text]
	}
	overrides := map[ranking.Combination]Override{}
	var flags []string
	for _, combination := range slices.Sorted(maps.Keys(segments)) {
		f := segments[combination]
		if own := (Override{f[facts.Name], f[facts.Price], f[facts.Currency], f[facts.URL], f[facts.ImageURL]}); own != (Override{}) {
			overrides[combination] = own
		}
		if own := either(f[facts.Hidden], Hidden, Shown) | either(f[facts.InStock], InStock, OutOfStock); own != 0 {
			flags = append(flags, strconv.Itoa(int(combination)<<availabilityBits|int(own)))
		}
	}
	spelled, _ := json.Marshal(overrides) // it holds only texts
	return string(spelled), strings.Join(flags, ",")
}
