package upgrade_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/shelfrank/shelfrank/internal/testenv"
)

var capture = flag.String("capture", "", "write a shop and its answers to this folder of testdata, with SHELFRANK_TEST_BINARY")

// TestCapture has a release write a shop, and then records what that release answers once the shop is loaded again.
// It is the only code here that knows the tables, and they are those of the newest release.
func TestCapture(t *testing.T) {
	if *capture == "" {
		t.Skip("run with -capture to add a release; see CONTRIBUTING.md")
	}
	folder := filepath.Join("testdata", *capture)
	if t.Run("shop", func(t *testing.T) { captureShop(newShop(t), folder) }) {
		t.Run("answers", func(t *testing.T) { useShop(t, folder, true) })
	}
}

// Each state has a month of its own, so that one cannot hide a fault in another.
func captureShop(s *shop, folder string) {
	s.RecentDay = daysAgo(3)
	s.Run("migrate")
	s.loseRecord()
	consumer, worker := s.Start("consumer"), s.Start("worker")
	s.writeSettings()
	s.writePublishedMonths()
	s.leaveWorkflowsRunning(worker)
	s.saveHistories(folder)
	s.leaveJournalUnsettled(consumer)
	s.pruneJournal()
	s.send(unbookedEvents)

	dump, err := exec.CommandContext(s.t.Context(), testenv.Program(s.t, "pg_dump"), "--inserts", "--no-owner", "--no-privileges", s.database).Output()
	s.must(err)
	// Only psql reads the lines that start with a backslash.
	s.write(folder, "shop.sql", regexp.MustCompile(`(?m)^(\\.*|--.*|)\n`).ReplaceAll(dump, nil))
	text, err := json.Marshal(s.manifest)
	s.must(err)
	s.write(folder, "shop.json", []byte(strings.ReplaceAll(string(text), `{"topic"`, "\n"+`{"topic"`)+"\n"))
}

// loseRecord has Kafka delete a record while no consumer runs, so that the next one reports a gap.
func (s *shop) loseRecord() {
	consumer := s.Start("consumer")
	s.awaitTrue(`select count(*) > 0 from positions`)
	consumer.Terminate()
	s.send(`{"eventType":"PRODUCT_VIEWED","productId":"lost","occurredAt":"2025-03-10 10:00"}`)
	var before kadm.Offsets
	before.AddOffset("catalog-events", 0, 1, -1)
	_, err := kadm.NewClient(s.kafka).DeleteRecords(s.t.Context(), before)
	s.must(err)
}

func (s *shop) writeSettings() {
	for name, flags := range map[string]string{
		"read": "--scope read", "admin": "--scope admin", "revoked": "--scope read",
		"ingest": "--scope ingest --expires 2199-01-01T00:00:00Z --rate-limit 6000/1m",
	} {
		s.Keys[name] = s.Run(strings.Fields("keys create --name " + name + " " + flags)...)
	}
	s.Run("keys", "revoke", s.Keys["revoked"])
	for _, command := range []string{
		"weights set view=0.15 like=0.25 order=0.8 amount=0.0125 carryOver=0.2",
		"rooms set drop --capacity 1 --admit-per-second 2.5 --pass-seconds 900 --grace-seconds 300 --max-waiting 50" +
			" --opens-at 2025-03-01T10:00:00+09:00 --redirect-url https://shop.example/checkout",
		"rooms set members --capacity 5 --require-user --paused --opens-at 2199-01-01T00:00:00Z",
		"rooms set sold-out --capacity 5", "rooms close sold-out",
		"rooms set deleted --capacity 5", "rooms delete deleted",
	} {
		s.Run(strings.Fields(command)...)
	}
}

func (s *shop) writePublishedMonths() {
	s.Run("import", "products", "testdata/files/catalog-1.csv", "--no-wait")
	s.Run("import", "products", "testdata/files/catalog-2.csv", "--no-wait")
	if out, status := s.try("import", "events", "testdata/files/events.csv", "--no-wait"); status != 3 {
		s.t.Fatalf("the import should reject one row, but ended with %d: %s", status, out)
	}
	// Together these pass 2^64 ten-thousandths, which takes the widest shape of cell.
	yachts := s.Command("import", "events", "-", "--type", "ORDER_CREATED", "--no-wait")
	yachts.Stdin = strings.NewReader("productId,occurredAt,finalAmount\n" + strings.Repeat("yacht,2024-09-10 12:00,1000000000000\n", 2000))
	s.must(yachts.Run())

	s.book(publishedEvents)
	s.Run("blocks", "add", "postage", "mug")
	s.Run("blocks", "remove", "mug")
	s.await(s.startWorkflow("first-refresh", "RefreshRankings"))
}

// leaveWorkflowsRunning stops a refresh after its plan, and three builds before they sum, stage and publish.
// A constraint that refuses a step's write holds it there.
func (s *shop) leaveWorkflowsRunning(worker *testenv.Process) {
	s.execute(`alter table boards add constraint held check (false) not valid;
		alter table staged_boards add constraint held check (period <> 'WEEKLY') not valid`)
	awaitHeld := func(count int) {
		s.awaitTrue(fmt.Sprintf(`select count(*) = %d from run_steps where error is not null`, count))
	}
	s.book(eventsOn("2025-05-10"))
	s.startWorkflow("refresh", "RefreshRankings")
	awaitHeld(1)
	s.book(eventsOn("2025-07-10"))
	s.startWorkflow("weekly", "WeeklyRanking", map[string]string{"date": "2025-07-10"})
	s.startWorkflow("monthly", "MonthlyRanking", map[string]string{"date": "2025-07-10"})
	awaitHeld(3)
	s.execute(`alter table staged_shards add constraint held check (false) not valid`)
	s.startWorkflow("weekly-planned", "WeeklyRanking", map[string]string{"date": "2025-07-11"})
	awaitHeld(4)
	worker.Terminate()
	for _, table := range []string{"boards", "staged_boards", "staged_shards"} {
		s.execute(`alter table ` + table + ` drop constraint held`)
	}
}

// leaveJournalUnsettled gives two days both packed counts and journal entries that upkeep has not seen.
func (s *shop) leaveJournalUnsettled(consumer *testenv.Process) {
	const settled = `bool_and(b.version <= coalesce(case grain when 'day' then k.settled_version else k.packed_version end, 0))
		from buckets b left join bucket_upkeep k using (grain, slot)`
	recentViews := func(product, clock string, count int) string {
		return strings.Repeat(fmt.Sprintf(`{"eventType":"PRODUCT_VIEWED","productId":%q,"occurredAt":"%s %s"}`+"\n", product, s.RecentDay, clock), count)
	}
	s.book(eventsOn("2025-09-10") + recentViews("mug", "10:15", 8) + recentViews("tee-s", "11:15", 7))
	s.awaitTrue(`select ` + settled)
	s.book(unsettledEvents + recentViews("pen", "10:30", 9) + recentViews("mug", "12:15", 1))
	consumer.Terminate()
	s.awaitTrue(`select not ` + settled)
}

// pruneJournal does for the published months what upkeep does after an hour, so that only their packed counts are left.
func (s *shop) pruneJournal() {
	s.execute(`delete from ledger_versions where version < (select max(version) from boards);
		delete from journal where version <= (select max(version) from boards)`)
}

func (s *shop) book(events string) {
	s.send(events)
	s.awaitBooking()
}

func (s *shop) awaitTrue(query string) {
	s.t.Helper()
	testenv.Eventually(s.t, query, func() bool { return strings.Contains(s.rows(query), "true") })
}

func eventsOn(date string) string {
	return strings.ReplaceAll(`{"eventType":"PRODUCT_VIEWED","productId":"mug","occurredAt":"DATE 10:00"}
{"eventType":"PRODUCT_VIEWED","productId":"tee-m","occurredAt":"DATE 10:00"}
{"eventType":"PRODUCT_LIKED","productId":"pen","userId":"user-DATE","occurredAt":"DATE 10:00"}
{"eventType":"ORDER_CREATED","orderId":"order-DATE","occurredAt":"DATE 11:00","items":[{"productId":"tee-s","quantity":2,"finalAmount":40},{"productId":"mug","finalAmount":9.9}]}
`, "DATE", date)
}

const publishedEvents = `
{"eventType":"PRODUCT_UPDATED","productId":"tee","occurredAt":"2024-11-01 09:00","productName":"=Tée","brandName":"Trail","categories":["Clothes > Shirts","Gifts"],"price":20,"imageUrl":"https://shop.example/tee.png","hidden":false}
{"eventType":"PRODUCT_UPDATED","productId":"tee-s","occurredAt":"2024-11-01 09:00","parentId":"tee","inStock":false}
{"eventType":"PRODUCT_UPDATED","productId":"tee-m","occurredAt":"2024-11-01 09:00","parentId":"tee","inStock":true,"brandName":null}
{"eventType":"PRODUCT_UPDATED","productId":"mug","occurredAt":"2024-11-01 09:00","productName":"Mug from Kafka"}
{"eventType":"PRODUCT_UPDATED","productId":"secret","occurredAt":"2024-11-01 09:00","hidden":true}
{"eventType":"ORDER_CREATED","orderId":"two-variants","occurredAt":"2024-11-10 10:00","items":[{"productId":"tee-s","finalAmount":20},{"productId":"tee-m","quantity":2,"finalAmount":40}]}
{"eventType":"PRODUCT_VIEWED","eventId":"view-in-kafka","productId":"mug","occurredAt":"2025-03-10 10:00"}
{"eventType":"PRODUCT_VIEWED","eventId":"view-in-both","productId":"cap","occurredAt":"2025-03-11 08:05"}
{"eventType":"PRODUCT_VIEWED","productId":"tee-s","occurredAt":"2025-03-10 23:59"}
{"eventType":"PRODUCT_VIEWED","productId":"lamp","occurredAt":"2025-03-11 00:00"}
{"eventType":"PRODUCT_VIEWED","productId":"secret","occurredAt":"2025-03-11 10:00"}
{"eventType":"PRODUCT_VIEWED","productId":42,"occurredAt":"2025-03-12 10:00"}
{"eventType":"PRODUCT_LIKED","productId":"mug","userId":"ann","occurredAt":"2025-03-10 10:00"}
{"eventType":"PRODUCT_LIKED","productId":"lamp","userId":"bob","occurredAt":"2025-03-10 10:00"}
{"eventType":"PRODUCT_LIKED","productId":"lamp","userId":"eve","occurredAt":"2025-03-10 10:00"}
{"eventType":"PRODUCT_UNLIKED","productId":"tee","userId":"bob","occurredAt":"2025-03-12 10:00"}
{"eventType":"ORDER_CREATED","orderId":"plain","occurredAt":"2025-03-10 11:00","currency":"EUR","items":[{"productId":"mug","quantity":3,"finalAmount":29.7},{"productId":"tee-s","finalAmount":20},{"productId":"postage","finalAmount":4.9}]}
{"eventType":"ORDER_CREATED","orderId":"refunded","occurredAt":"2025-03-11 11:00","items":[{"productId":"tee-m","quantity":4,"finalAmount":80},{"productId":"lamp","quantity":2,"finalAmount":80}]}
{"eventType":"ORDER_REFUNDED","eventId":"refund-1","orderId":"refunded","occurredAt":"2025-03-12 11:00","items":[{"productId":"tee-m","quantity":1},{"productId":"lamp","finalAmount":5.5}]}
{"eventType":"ORDER_CREATED","orderId":"refunded-whole","occurredAt":"2025-03-11 12:00","productId":"mug","finalAmount":9.9}
{"eventType":"ORDER_REFUNDED","eventId":"refund-2","orderId":"refunded-whole","occurredAt":"2025-03-12 12:00"}
{"eventType":"ORDER_CREATED","orderId":"returned","occurredAt":"2025-03-12 13:00","productId":"mug","quantity":-2,"finalAmount":-19.8}
{"eventType":"ORDER_CREATED","orderId":"cancelled","occurredAt":"2025-03-11 14:00","productId":"lamp","finalAmount":40}
{"eventType":"ORDER_CANCELLED","orderId":"cancelled","occurredAt":"2025-03-11 15:00"}
{"eventType":"ORDER_CANCELLED","orderId":"cancelled-early","occurredAt":"2025-03-11 15:00"}
{"eventType":"ORDER_CREATED","orderId":"cancelled-by-file","occurredAt":"2025-03-12 14:00","productId":"lamp","finalAmount":40}
{"eventType":"ORDER_CREATED","orderId":"in-both","occurredAt":"2025-03-12 09:20","productId":"cap","finalAmount":15}
{"eventType":"PRODUCT_LIKED","productId":"mug","occurredAt":"2025-03-12 10:00"}
{"type":"track","event":"Product Viewed","messageId":"segment-1","timestamp":"2025-03-12T03:00:00Z","properties":{"product_id":"lamp"}}`

const unsettledEvents = `{"eventType":"PRODUCT_VIEWED","productId":"mug","occurredAt":"2025-09-10 15:00"}
{"eventType":"PRODUCT_UNLIKED","productId":"pen","userId":"user-2025-09-10","occurredAt":"2025-09-10 15:00"}
{"eventType":"ORDER_REFUNDED","eventId":"refund-3","orderId":"order-2025-09-10","occurredAt":"2025-09-11 09:00","productId":"tee-s","quantity":1}
{"eventType":"PRODUCT_VIEWED","productId":"lamp","occurredAt":"2025-09-11 15:00"}
`

const unbookedEvents = `{"eventType":"PRODUCT_VIEWED","productId":"pen","occurredAt":"2025-09-12 10:00"}
{"eventType":"ORDER_CREATED","orderId":"unbooked","occurredAt":"2025-09-12 11:00","productId":"pen","finalAmount":1.5}`
