package importer_test

import (
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

// report is a file of a preset, with | for each tab.
func report(t *testing.T, kind importer.Kind, preset, text string) importer.Request {
	t.Helper()
	q := request(t, kind, strings.ReplaceAll(text, "|", "\t"))
	q.Mapping = must(mapping.Preset(preset))
	return q
}

func TestGoogleMerchantFeed(t *testing.T) {
	s := newShop(t)
	done := s.run(report(t, importer.Products, "google-merchant",
		`id|item group id|title|price|sale_price|sale_price_effective_date|availability|product_type|google_product_category|cost_of_goods_sold
now|tee|Tee S|20.00 EUR|15.00 EUR|2020-01-01T08:00-0800/2090-01-01T08:00-0800|in_stock|Tops > Tees, plain|212|3.00 EUR
over|tee|Tee M|20.00 EUR|15.00 EUR|2020-01-01T08:00Z/2020-02-01T08:00Z|out of stock||Apparel > Tops|3.00 EUR
later|later|Cap|20.00 EUR|15.00 EUR|2089-01-01/2090-01-01|preorder||212|3.00 EUR
undated||Bag|20.00 EUR|15.00 EUR||Backorder|||3.00 EUR
abroad||Hat|20.00 GBP|||in_stock|||
unsure||Tie|20.00 EUR|||soon|||
`))
	s.expect(`select concat_ws('|', id, name, price, listable, nullif(categories, '{}'), attributes) from products where price is not null order by id`,
		"later|Cap|20|t", `now|Tee S|15|t|{"Tops > Tees, plain"}`, `over|Tee M|20|f|{"Apparel > Tops"}`, "undated|Bag|15|t")
	s.expect(`select p.id from products p join products parent on parent.number = p.parent where parent.id = 'tee' order by 1`, "now", "over")
	if rejected := done.Rejected.Total(); rejected != 2 {
		t.Errorf("%d rows were rejected, want those of another currency and of an unknown availability", rejected)
	}
}

func TestAmazonOrdersReport(t *testing.T) {
	const header = "amazon-order-id|purchase-date|order-status|sales-channel|sku|item-status|quantity|currency|item-price|item-promotion-discount\n"
	s := newShop(t)
	done := s.run(report(t, importer.Events, "amazon-orders", header+`1|2025-03-03T10:00:00+00:00|Shipped|Amazon.de|cup|Shipped|3|EUR|30.00|
1|2025-03-03T10:00:00+00:00|Shipped|Amazon.de|cup|Cancelled|1|EUR|10.00|
1|2025-03-03T10:00:00+00:00|Shipped|Amazon.de|lamp|Cancelled|1|EUR|70.00|
2|2025-03-03T11:00:00+00:00|Cancelled|Amazon.de|lamp||0|||
3|2025-03-03T12:00:00+00:00|Shipped|Non-Amazon|lamp|Shipped|9|||
4|2025-03-03T13:00:00+00:00|Pending|Amazon.de|rug|Unshipped|1|EUR|50.00|
`))
	if rejected := done.Rejected.Total(); rejected > 0 {
		t.Errorf("%d rows were rejected", rejected)
	}
	s.expect(countsQuery, "2025-03-03 cup 0 0 1 3 30", "2025-03-03 rug 0 0 1 1 50")

	s.run(report(t, importer.Events, "amazon-orders", header+"4|2025-03-03T13:00:00+00:00|Cancelled|Amazon.de|rug|Cancelled|0|||\n"))
	s.expect(countsQuery, "2025-03-03 cup 0 0 1 3 30")
}

func TestAmazonPromotionsComeOffTheLine(t *testing.T) {
	s := newShop(t)
	done := s.run(report(t, importer.Events, "amazon-orders", `amazon-order-id|purchase-date|order-status|sku|item-status|quantity|item-price|item-promotion-discount
1|2025-03-03T10:00:00+00:00|Shipped|cup|Shipped|3|30.00|4.50
1|2025-03-03T10:00:00+00:00|Shipped|cup|Cancelled|1|10.00|1.50
1|2025-03-03T10:00:00+00:00|Shipped|rug|Shipped|2|50.00|-10.00
2|2025-03-03T10:00:00+00:00|Shipped|hat|Shipped|1|5.00|6.00
3|2025-03-03T10:00:00+00:00|Shipped|hat|Shipped|1|5.00|half
`))
	s.expect(countsQuery, "2025-03-03 cup 0 0 1 3 25.5", "2025-03-03 rug 0 0 1 2 40")
	if rejected := done.Rejected.Total(); rejected != 2 {
		t.Errorf("%d rows were rejected, want those whose discount is too large or no number", rejected)
	}
}
