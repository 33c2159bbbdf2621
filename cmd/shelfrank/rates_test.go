package main

import (
	"testing"
)

func TestRatesCountAFilesOrders(t *testing.T) {
	c := newCommandLine(t, map[string]string{
		"orders.csv": "orderId;productId;occurredAt;unitPrice;currency;segment.market\n1;a;03.02.2020;10,50;EUR;de\n1;a;03.02.2020;9,50;EUR;de\n2;a;03.02.2020;1;GBP;uk\n",
		"rates.csv":  "Date;Currency;Rate\n01.01.2020;EUR;0,5\n03.02.2020;EUR;0,75\n",
	})
	c.expect(importEvents+"orders.csv --type ORDER_CREATED", exitRejected, "shelfrank rates set EUR")
	c.expect("rates set EUR 0", exitUsage, "above 0")
	c.expect("rates set GBP 1", exitUsage, "other than the shop's")
	c.expect("rates set eur 0.85 --from 2020-01-01 --no-wait", 0, "lack of a rate: 2 events")
	c.expect("dead-letters replay --reason", 0, "2 events counted", missingRateReason)
	c.board(thatDay+"--segment market:de", "orders units revenue", "1 2 17")
	c.expect("rates import rates.csv --no-wait", 0, "Set 2 rates (2 new or changed), and counted 1 order again")
	c.board(thatDay, "orders units revenue", "2 3 16")
	c.expect("rates set USD 0.8 --no-wait", 0, "Set 1 rate")
	c.expect("rates", 0, "EUR       2020-02-03  0.75")
	c.expect("rates list --format json", 0, `"from": "2020-01-01"`)
	c.expect("imports undo last --yes --no-wait", 0, "2 orders")
	c.board(thatDay, "revenue", "")
}
