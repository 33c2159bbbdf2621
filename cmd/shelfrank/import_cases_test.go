package main

import "testing"

const (
	shopifyOrders   = importEvents + "--preset shopify "
	shopifyProducts = "import products --no-wait --preset shopify "
	orderHeader     = "Name,Financial Status,Cancelled at,Created at,Lineitem quantity,Lineitem price,Lineitem sku\n"
	productHeader   = "Handle,Title,Status,Variant SKU,Variant Price\n"
)

// sold checks the units and revenue of each product on 3 February 2020.
func (c commandLine) sold(want string) {
	c.t.Helper()
	c.board(thatDay+"--by units", "productId units revenue", want)
}

func TestTwoStoresWithTheSameOrderNumbers(t *testing.T) {
	c := newCommandLine(t, map[string]string{
		"north.csv": orderHeader + "#1,paid,,2020-02-03 10:00,6,4,BOWL\n#2,paid,,2020-02-03 11:00,2,9,JUG\n",
		"south.csv": orderHeader + "#1,voided,2020-01-09,2020-01-08 10:00,1,30,VASE\n#1,,,,1,5,CUP\n#2,paid,,2020-02-03 15:00,1,9,JUG\n",
	})
	const both = shopifyOrders + "north.csv south.csv "
	c.expect(both, exitFailed, `order "#2": south.csv:4 has 1 x "JUG" for 9 on 2020-02-03, but north.csv:3 has 2 x "JUG" for 18 on 2020-02-03`)
	c.expect(both+"--dry-run", exitFailed, "2 in all")
	c.expect(both+"--order-prefix west.csv=w", exitUsage, "matches none")
	c.expect(both+"--order-prefix n --order-prefix s", exitUsage, "FILE=PREFIX")
	c.expect(both+"--replace --keep", exitUsage, "--keep")
	c.sold("")
	c.expect(both+"--order-prefix north.csv=n --order-prefix s*.csv=s", 0, "Import 1: 2 files")
	c.sold("BOWL 6 24, JUG 3 27")
	c.board("--date 2020-01-08 --by units", "productId", "")
	c.expect(shopifyOrders+"south.csv --order-prefix s", 0, "Nothing changed")
	c.expect(shopifyOrders+"south.csv", exitFailed, "other flags")
}

func TestALaterExportOfAnEditedOrder(t *testing.T) {
	c := newCommandLine(t, map[string]string{
		"monday.csv": orderHeader + "#1,paid,,2020-02-03,40,2,BOWL\n#1,,,,1,7,CUP\n#2,paid,,2020-02-03,3,9,JUG\n",
		"friday.csv": orderHeader + "#1,paid,,2020-02-03,4,2,BOWL\n#2,paid,,2020-02-03,3,9,JUG\n",
	})
	const before = "BOWL 40 80, JUG 3 27, CUP 1 7"
	c.expect(shopifyOrders+"monday.csv", 0, "")
	c.expect(shopifyOrders+"friday.csv", exitFailed, `monday.csv of import 1 has 40 x "BOWL"`)
	c.expect(shopifyOrders+"friday.csv --replace", 0, "disagree on 1 order;")
	c.sold("BOWL 4 8, JUG 3 27")
	c.expect(shopifyOrders+"monday.csv friday.csv", 0, "Nothing changed")
	c.expect("imports undo last --yes --no-wait", 0, "")
	c.sold(before)
	c.expect(shopifyOrders+"friday.csv --keep", 0, "disagree on 1 order;")
	c.sold(before)
}

func TestOrderFilesAsShopsExportThem(t *testing.T) {
	const (
		orders = importEvents + "--type ORDER_CREATED "
		plain  = "orderId,occurredAt,productId,quantity,finalAmount\n"
		rated  = "orderId,occurredAt,productId,quantity,unitPrice,Discount\n1,2020-02-03,A,2,10,\"0,50\"\n"
		priced = "orderId,occurredAt,productId,price\n1,2020-02-03,A,7.25\n"
		sale   = `{"event_name":"purchase","event_timestamp":"1580724000000000","ecommerce":{"transaction_id":"(not set)"},"items":[`
		order  = `{"orderId":1,"occurredAt":"2020-02-03T10:00Z","eventType":`
	)
	for name, test := range map[string]struct {
		command, file string
		status        int
		prints, sold  string
	}{
		"empty quantities": {orders, plain + "1,2020-02-03,A,,30\n1,2020-02-03,A,3,\n1,2020-02-03,A,,\n", 0, "2 rows with an empty quantity", "A 3 30"},
		"only empty quantities": {orders, plain + "1,2020-02-03,A,,30\n2,2020-02-03,A,1,5\n1,2020-02-03,B,2,\n", exitRejected,
			`f:2: column "quantity": quantity is empty in every row`, "B 2 0, A 1 5"},
		"a quantity of 0":           {orders, plain + "1,2020-02-03,A,1,6\n2,2020-02-03,A,0,900\n", 0, "1 row with a quantity of 0", "A 1 6"},
		"a discount nobody named":   {orders, rated, 0, `--column discount="Discount"`, "A 2 20"},
		"a named discount":          {orders + "--column discount=Discount", rated, 0, "", "A 2 19.5"},
		"a column called price":     {orders, priced, 0, `--column unitPrice="price"`, "A 1 0"},
		"that column as unit price": {orders + "--column unitPrice=price", priced, 0, "1 row without a quantity", "A 1 7.25"},
		"Shopify's line discounts": {shopifyOrders, "Name,Financial Status,Created at,Lineitem quantity,Lineitem price,Lineitem sku,Lineitem discount\n" +
			"#1,partially_refunded,2020-02-03,2,50,A,35\n#1,,,1,70,B,0.00\n", 0, "1 row partly refunded", "A 2 65, B 1 70"},
		"GA4 without values": {importEvents + "--preset ga4", sale + `{"item_id":"A","quantity":"1","price":2}]}` + "\n" + sale + `{"item_id":"A","quantity":"2","price":2}]}` + "\n" +
			sale + `{"item_id":"(not set)","item_name":"Hat","quantity":"5","price":1}]}`, 0, "3 rows without an order id", "Hat 5 5, A 3 6"},
		"a cancel of one item": {importEvents, order + `"ORDER_CREATED","items":[{"productId":"A"},{"productId":"B","quantity":3,"finalAmount":9}]}` + "\n" +
			order + `"ORDER_CANCELLED","items":[{"productId":"A","quantity":1}]}`, 0, "1 row cancelling only", "B 3 9"},
		"a prefixed refund": {importEvents + "--order-prefix x", order + `"ORDER_CREATED","productId":"A","quantity":3,"finalAmount":9}` + "\n" +
			`{"orderId":1.0,"occurredAt":"2020-02-04T10:00Z","eventType":"ORDER_REFUNDED","eventId":"r","productId":"A","quantity":1}`, 0, "", "A 2 6"},
		"rows of an order-lines table": {importEvents + "--type ORDER_LINE_UPDATED", "orderId;lineId;occurredAt;placedAt;productId;quantity;finalAmount\n" +
			"1;1;05.02.2020;03.02.2020;A;3;30,00\n1;1;06.02.2020;03.02.2020;A;1;10,50\n", 0, "", "A 1 10.5"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCommandLine(t, map[string]string{"f": test.file})
			c.expect(test.command+" f", test.status, test.prints)
			c.sold(test.sold)
		})
	}
}

func TestADraftCopyDoesNotTakeTheSKU(t *testing.T) {
	c := newCommandLine(t, map[string]string{
		"products.csv": productHeader + "bowl,Bowl,active,BOWL,4\nbowl-2,Bowl (copy),draft,BOWL,4\n",
		"orders.csv":   orderHeader + "#1,paid,,2020-02-03,6,4,BOWL\n",
	})
	c.expect(shopifyProducts+"products.csv", 0, `Claimed by several products: ["BOWL"]`)
	c.expect(shopifyOrders+"orders.csv", 0, "")
	c.sold("bowl 6 24")
}

func TestACompleteCatalog(t *testing.T) {
	const jug = productHeader + "jug,Jug,active,JUG,9\n"
	c := newCommandLine(t, map[string]string{
		"both.csv": jug + "bowl,Bowl,active,BOWL,4\n", "jug.csv": jug, "orders.csv": orderHeader + "#1,paid,,2020-02-03,6,4,BOWL\n#1,,,,1,9,JUG\n",
	})
	c.expect(shopifyProducts+"both.csv", 0, "")
	c.expect(shopifyOrders+"orders.csv", 0, "")
	c.expect(shopifyProducts+"jug.csv", 0, "2 products on show, which --complete hides")
	c.board(thatDay, "productId", "bowl, jug")
	c.expect(shopifyProducts+"jug.csv --complete", 0, "hidden: 2 products")
	c.board(thatDay, "productId", "jug")
	c.expect(shopifyProducts+"jug.csv --complete", 0, "Nothing changed")
	c.expect("imports undo last --yes --no-wait", 0, "")
	c.board(thatDay, "productId", "bowl, jug")
}
