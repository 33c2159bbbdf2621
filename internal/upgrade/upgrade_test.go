package upgrade_test

import (
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/sdk/client"
)

func TestReleasedShopsCarryOn(t *testing.T) {
	for _, folder := range releases(t) {
		t.Run(filepath.Base(folder), func(t *testing.T) { useShop(t, folder, false) })
	}
}

func releases(t *testing.T) (folders []string) {
	dumps, err := filepath.Glob(filepath.Join("testdata", "*", "shop.sql"))
	if err != nil || len(dumps) == 0 {
		t.Fatalf("no release in testdata: %v", err)
	}
	for _, dump := range dumps {
		folders = append(folders, filepath.Dir(dump))
	}
	return folders
}

// useShop migrates a released shop and goes on using it. The release took the same steps when its answers were recorded.
func useShop(t *testing.T, folder string, recording bool) {
	s, running := loadShop(t, folder)
	s.Run("migrate")
	c := newChecker(s, folder, recording)
	c.readStoredData()
	c.finishWorkflows(running)
	c.resumeKafka()
	c.askStatus()
	c.repeatOldEvents()
	c.correctOldEvents()
	c.undoImports()
	c.askEveryRoute()
	c.runEveryCommand()
	c.finish(folder)
}

func (c *checker) readStoredData() {
	c.begin("migrated")
	c.compareCounts()
	c.comparePublished()
	c.query(`select base_date, aggregated_at from mv_product_rank_weekly where rank_no = 1 order by 1`)
	c.query(`select year_month, aggregated_at from mv_product_rank_monthly where rank_no = 1 order by 1`)
	for _, board := range []string{
		"?date=2025-03-11", "?period=weekly&date=2025-03-12", "?period=monthly&date=2025-03-01",
		"?period=last_30_days&date=2025-09-30", "?from=2025-03-01&to=2025-12-31", "/hourly?hour={yesterday}T10:00:00%2B09:00",
	} {
		c.request(sameValues, "", "GET /api/v1/rankings"+board)
		for _, variation := range []string{"", "&by=units", "&by=revenue", "&category=Gifts", "&brand=Hearth", "&include=all", "&format=csv"} {
			c.request(sameValues, "read", "GET /api/v1/rankings"+board+variation)
		}
	}
	for _, board := range []string{
		"?date=2025-03-10", "?date=2025-03-12", "?date=2025-03-13", "?date=2025-05-10", "?date=2025-07-10", "?date=2025-09-10", "?date=2025-09-11",
		"?period=weekly&date=2025-03-18", "?period=monthly&date=2024-09-01", "?period=monthly&date=2024-09-01&by=revenue",
		"?date=2024-11-10", "?period=monthly&date=2024-11-01", "?date={yesterday}",
		"/hourly?hour={yesterday}T11:00:00%2B09:00", "/hourly?hour={yesterday}T12:00:00%2B09:00", "/trending?hour={yesterday}T12:00:00%2B09:00",
	} {
		c.request(sameValues, "read", "GET /api/v1/rankings"+board)
	}
	c.request(sameValues, "admin", "GET /api/v1/blocks")
	c.request(sameValues, "read", "GET /api/v1/weights")
	for _, key := range []string{"read", "ingest", "admin", "revoked"} {
		c.request(sameValues, key, "GET /api/v1/key")
	}
	for _, list := range []string{"keys list", "imports list", "dead-letters list", "rooms list"} {
		c.command(sameValues, list+" --format json")
	}
	c.request(sameFields, "read", "GET /api/v1/status")
	c.command(sameFields, "status --format json")
	c.command(sameFields, "verify --format json")
}

// finishWorkflows has today's worker publish May by the old refresh, and July by the old builds.
func (c *checker) finishWorkflows(running []client.WorkflowRun) {
	c.Start("worker")
	for _, run := range running {
		c.await(run)
	}
	c.values["run"] = running[len(running)-1].GetRunID()
	c.begin("workflows finished")
	c.comparePublished()
	for _, board := range []string{"weekly&date=2025-05-10", "monthly&date=2025-05-10", "weekly&date=2025-07-10", "monthly&date=2025-07-10"} {
		c.request(sameValues, "read", "GET /api/v1/rankings?period="+board)
	}
	c.command(sameValues, "runs --status running --format json")
	c.command(sameValues, "runs --status failed --format json")
}

// resumeKafka must book the last two records, and none of the others again.
func (c *checker) resumeKafka() {
	c.Start("consumer")
	c.awaitBooking()
	c.stage = "Kafka resumed"
	c.compareCounts()
	c.command(sameValues, "dead-letters list --format json")
}

// repeatOldEvents sends only what the stored ids and facts make harmless. A view id from the release has no hour, and repeats in any.
func (c *checker) repeatOldEvents() {
	counts := c.rows(dailyCounts)
	c.book(`
		{"eventType":"PRODUCT_VIEWED","eventId":"view-in-kafka","productId":"mug","occurredAt":"2025-03-10 10:00"}
		{"eventType":"PRODUCT_VIEWED","eventId":"view-in-file","productId":"cap","occurredAt":"2025-03-11 08:10"}
		{"eventType":"PRODUCT_VIEWED","eventId":"view-in-kafka","productId":"mug","occurredAt":"2025-03-10 15:00"}
		{"eventType":"PRODUCT_VIEWED","eventId":"view-in-both","productId":"cap"}
		{"eventType":"PRODUCT_LIKED","productId":"lamp","userId":"bob","occurredAt":"2025-03-10 10:00"}
		{"eventType":"PRODUCT_LIKED","productId":"tee","userId":"bob","occurredAt":"2025-03-11 10:00"}
		{"eventType":"PRODUCT_UPDATED","productId":"tee","occurredAt":"2024-10-01 09:00","productName":"An older name"}
		{"eventType":"ORDER_CREATED","orderId":"plain","occurredAt":"2025-03-10 11:00","productId":"mug","quantity":3,"finalAmount":29.7}
		{"eventType":"ORDER_CREATED","orderId":"returned","occurredAt":"2025-03-12 13:00","productId":"mug","quantity":-2,"finalAmount":-19.8}
		{"eventType":"ORDER_CREATED","orderId":"cancelled-early","occurredAt":"2025-03-11 14:00","productId":"mug","finalAmount":9.9}
		{"eventType":"ORDER_REFUNDED","eventId":"refund-1","orderId":"refunded","occurredAt":"2025-03-12 11:00","items":[{"productId":"tee-m","quantity":1},{"productId":"lamp","finalAmount":5.5}]}`)
	c.Run("import", "events", "testdata/files/events.csv", "--no-wait")
	for _, fault := range compareJSON(counts, c.rows(dailyCounts), sameValues) {
		c.t.Errorf("a repeat was counted: %s", fault)
	}
}

func (c *checker) correctOldEvents() {
	c.stage = "correcting"
	c.book(`
		{"eventType":"ORDER_REFUNDED","eventId":"refund-4","orderId":"plain","occurredAt":"2025-04-01 10:00","productId":"mug","quantity":1}
		{"eventType":"ORDER_REFUNDED","eventId":"refund-5","orderId":"refunded","occurredAt":"2025-04-01 10:00","productId":"tee-m","quantity":1}
		{"eventType":"ORDER_REFUNDED","eventId":"refund-6","orderId":"two-variants","occurredAt":"2025-04-01 10:00","productId":"tee-s","quantity":1}
		{"eventType":"ORDER_CANCELLED","orderId":"order-2025-05-10","occurredAt":"2025-05-11 10:00"}
		{"eventType":"PRODUCT_UNLIKED","productId":"lamp","userId":"bob","occurredAt":"2025-04-01 10:00"}
		{"eventType":"PRODUCT_UPDATED","productId":"tee","occurredAt":"2025-04-01 10:00","price":22}`)
	c.command(sameValues, "dead-letters replay --reason eventType --kafka-mappings catalog-events=segment --format json")
	c.Run("erase", "--user", "eve", "--yes", "--no-wait")
	c.compareAfterRefresh("corrected")
}

func (c *checker) undoImports() {
	for _, i := range []struct{ id, name string }{{"3", "events"}, {"2", "second catalog"}, {"1", "first catalog"}} {
		c.Run("imports", "undo", i.id, "--yes", "--no-wait")
		c.compareAfterRefresh(i.name + " undone")
	}
	c.command(sameValues, "dead-letters list --format json")
}

func (c *checker) compareAfterRefresh(stage string) {
	c.await(c.startWorkflow(strings.ReplaceAll(stage, " ", "-"), "RefreshRankings"))
	c.begin(stage)
	c.query(dailyCounts)
	c.comparePublished()
	c.request(sameValues, "read", "GET /api/v1/rankings?period=monthly&date=2025-03-01&include=all")
	c.request(sameValues, "read", "GET /api/v1/groups")
	c.Run("verify")
}

const dailyCounts = `select metric_date, product_id, view_count, like_count, order_count, units, order_amount from product_metrics_daily order by 1, 2`

func (c *checker) compareCounts() {
	c.query(dailyCounts)
	c.query(`select product_id, view_count, like_count, order_count, units, order_amount from product_metrics order by 1`)
}

// comparePublished leaves out the boards of yesterday, which fall due during the night.
func (c *checker) comparePublished() {
	c.query(`select base_date, rank_no, product_id, score from mv_product_rank_weekly where base_date < '2026-01-01' order by 1, 2`)
	c.query(`select year_month, rank_no, product_id, score from mv_product_rank_monthly where year_month < '2026' order by 1, 2`)
}
