package importer_test

import (
	"os"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/mapping"
)

func example(name string) string {
	return string(must(os.ReadFile("../../docs/examples/shopify/" + name)))
}

func TestShopifyExports(t *testing.T) {
	newHeaders := strings.NewReplacer("Handle", "URL handle", "Variant SKU", "SKU", "Published", "Published on online store", "Variant Price", "Price",
		"Variant Inventory Tracker", "Inventory tracker", "Variant Inventory Qty", "Inventory quantity",
		"Variant Inventory Policy", "Continue selling when out of stock", "Image Src", "Product image URL")
	for name, products := range map[string]string{"old": example("products_export.csv"), "new": newHeaders.Replace(example("products_export.csv"))} {
		t.Run(name+" headers", func(t *testing.T) {
			s := newShop(t)
			catalog, orders := request(t, importer.Products, products), request(t, importer.Events, example("orders_export.csv"))
			catalog.Mapping, orders.Mapping = must(mapping.CatalogPreset("shopify")), must(mapping.Preset("shopify"))
			if rejected := s.run(catalog).Rejected.Total() + s.run(orders).Rejected.Total(); rejected > 0 {
				t.Errorf("%d rows were rejected", rejected)
			}
			s.expect(`select concat_ws('|', p.id, p.name, parent.id, p.listable) from products p left join products parent on parent.number = p.parent order by 1`,
				"Enamel mug - Blue|Enamel mug - Blue|enamel-mug|t", "Enamel mug - Red|Enamel mug - Red|enamel-mug|t", "HAT-1|Wool hat|wool-hat|t",
				"SHOE-41|Trail shoe - 41|trail-shoe|f", "SHOE-42|Trail shoe - 42|trail-shoe|t", "TENT-1|Winter tent|winter-tent|t", "TORCH-1|Head torch|head-torch|f",
				"enamel-mug|Enamel mug|t", "head-torch|Head torch|f", "trail-shoe|Trail shoe|t", "winter-tent|Winter tent|f", "wool-hat|Wool hat|t")
			s.expect(`select concat_ws('|', brand, categories, price, image_url, url) from products where id = 'trail-shoe'`,
				`Fellside|{"Apparel & Accessories > Shoes",Running}|89|https://example.com/shoe.jpg|/products/trail-shoe`)
			s.expect(countsQuery,
				"2025-10-06 HAT-1 0 0 1 1 24", "2025-10-06 SHOE-41 0 0 1 1 89",
				"2025-10-07 Enamel mug - Blue 0 0 1 2 25", "2025-10-07 Enamel mug - Red 0 0 1 1 12.5", "2025-10-07 SHOE-42 0 0 1 1 89", "2025-10-07 TORCH-1 0 0 1 1 35",
				"2025-10-08 HAT-1 0 0 1 1 24")
		})
	}
}

func TestWooCommerceExport(t *testing.T) {
	q := request(t, importer.Products, `ID,Type,SKU,Name,Published,Visibility in catalog,In stock?,Sale price,Regular price,Categories,Images,Parent
11,variation,TEE-S,Tee S,1,visible,backorder,8,10,,,id:10
10,variable,TEE,Tee,1,visible,1,,,"Clothing > Tops, Salt\, pepper","a.jpg, b.jpg",
12,variation,,Tee M,1,visible,0,,10,,,TEE
20,variable,,Cap,'-1,visible,1,,,,,
21,variation,CAP-1,Cap 1,1,hidden,1,,,,,id:20
30,simple,,Bag,(1),visible,1,,,,,
`)
	q.Mapping = must(mapping.CatalogPreset("woocommerce"))
	expect(t, q,
		"{eventType:PRODUCT_UPDATED,hidden:false,inStock:true,parentId:TEE,price:8,productId:TEE-S,productName:Tee S}",
		"{categories:[Clothing > Tops,Salt, pepper],eventType:PRODUCT_UPDATED,hidden:false,imageUrl:a.jpg,inStock:true,productId:TEE,productName:Tee}",
		"{eventType:PRODUCT_UPDATED,hidden:false,inStock:false,parentId:TEE,price:10,productId:12,productName:Tee M}",
		"{eventType:PRODUCT_UPDATED,hidden:true,inStock:true,productId:20,productName:Cap}",
		"{eventType:PRODUCT_UPDATED,hidden:true,inStock:true,parentId:20,productId:CAP-1,productName:Cap 1}",
		"{eventType:PRODUCT_UPDATED,hidden:true,inStock:true,productId:30,productName:Bag}")
}

func TestSeveralCategoriesInACell(t *testing.T) {
	const want = "{categories:[Home, Garden,Sale],eventType:PRODUCT_UPDATED,productId:a}"
	expect(t, request(t, importer.Products, "productId;categories\na;Home, Garden | Sale\na;[\"Home, Garden\",\"Sale\"]\n"), want, want)
	q := request(t, importer.Products, "productId;categories\na;Home, Garden/Sale\n")
	q.Mapping = must(q.Mapping.With(mapping.Shorthand{CategorySeparator: "/"}))
	expect(t, q, want)
}

func TestShopifyKnowsALongNameByOneID(t *testing.T) {
	s, name := newShop(t), strings.Repeat("茶碗", 40)
	catalog := request(t, importer.Products, "Handle,Title,Variant Price\nbowl,"+name+",5\n")
	orders := request(t, importer.Events, "Name,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku\n#1,2025-10-07,1,"+name+",5,\n")
	catalog.Mapping, orders.Mapping = must(mapping.CatalogPreset("shopify")), must(mapping.Preset("shopify"))
	s.run(catalog)
	s.run(orders)
	s.expect(`select parent.id from product_metrics join products p on p.id = product_id join products parent on parent.number = p.parent`, "bowl")
}

func TestShopifyCancelsUnderEitherSpelling(t *testing.T) {
	q := request(t, importer.Events, "Name,Created at,Lineitem quantity,Lineitem price,Lineitem sku,Canceled at\n#1,2025-10-07,1,5,a,2025-10-08\n")
	q.Mapping = must(mapping.Preset("shopify"))
	if got := must(try(t, q)); len(got) != 2 || !strings.Contains(got[1], "ORDER_CANCELLED") {
		t.Errorf("got %q", got)
	}
}
