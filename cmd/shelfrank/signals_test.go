package main

import (
	"testing"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestOwnSignalsFromFiles(t *testing.T) {
	c := newCommandLine(t, map[string]string{
		"a.csv":  "eventType,productId,occurredAt,segment.market\nPRODUCT_SHARED,a,03.02.2020,de\nPRODUCT_CARTED,a,03.02.2020,de\nPRODUCT_VIEWED,a,03.02.2020,de\n",
		"b.csv":  "eventType,productId,occurredAt\nshare,b,2020-02-04\n",
		"m.yaml": "rest: .\ntypes: {share: PRODUCT_SHRAED}",
	})
	const shares = "b.csv --type-value share=PRODUCT_SHARED"
	c.expect(importEvents+shares, exitUsage, "shelfrank signals add")
	c.expect("mapping try "+shares, exitUsage, "--signal-type")
	c.expect("mapping try --signal-type PRODUCT_SHARED "+shares, 0, "1 PRODUCT_SHARED")
	c.expect(importEvents+"a.csv", exitRejected, `"PRODUCT_SHARED" is unknown`)
	c.expect("signals add share --event-type ORDER_REFUNDED", exitUsage, "rules of its own")
	c.expect("signals add share --event-type PRODUCT_SHARED", 0, "counts as share")
	c.expect("signals", 0, "share  PRODUCT_SHARED  0       own")
	c.expect("dead-letters replay", 0, "1 event counted")
	c.board(thatDay+"--segment market:de", "productId views cart share", "a 1 1 1")
	c.expect(importEvents+"b.csv --type PRODUCT_SHRAED", exitUsage, `"PRODUCT_SHRAED" is unknown`)
	c.expect("consumer --kafka-brokers "+testenv.Kafka(t)[0]+" --kafka-topics t --kafka-mappings t=./m.yaml --redis-url "+testenv.RedisURL(t), exitUsage, `"PRODUCT_SHRAED" is unknown`)
	c.expect(importEvents+shares, 0, "1  counted")
	c.expect("imports undo 1", exitUsage, "1 view, 2 further signals, 0 likes")
	c.expect("void --product b --from 2020-02-04 --to 2020-02-04", exitUsage, "0 views, 1 further signal and 0 likes")
	c.expect("signals remove cart --yes", exitUsage, "has added no signal")
	c.expect("signals remove share", exitUsage, "would remove the signal share")
	c.expect("signals list --format json", 0, `"eventType": "PRODUCT_SHARED"`)
	c.expect("signals remove share --yes --no-wait", 0, "Removed")
	c.expect(importEvents+shares, exitUsage, "is unknown")
}
