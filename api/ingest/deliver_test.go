package ingest

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/ops"
)

// array joins count texts into a JSON array.
func array(count int, element func(i int) string) string {
	elements := make([]string, count)
	for i := range elements {
		elements[i] = element(i)
	}
	return "[" + strings.Join(elements, ",") + "]"
}

// randomOrder has about 40 bytes for each line, which hardly compress.
func randomOrder(lines int) string {
	return `{"eventType":"ORDER_CREATED","orderId":1,"items":` + array(lines, func(int) string { return `{"productId":"` + rand.Text() + `"}` }) + `}`
}

func header(record *kgo.Record, name string) (value string, found bool) {
	for _, h := range record.Headers {
		if h.Key == name {
			return string(h.Value), true
		}
	}
	return "", false
}

func TestCompactionRemovesNothing(t *testing.T) {
	f := newFixture(t, "cleanup.policy", "compact")
	for range 3 { // each to another replica
		f.expect(f.post("", array(17, func(int) string { return view + ",7" })), http.StatusAccepted, `"accepted":17`)
	}
	f.broker.Compact()
	if got := len(f.read()); got != 2*51 {
		t.Errorf("%d records are left of 51 views and 51 rejected events", got)
	}
}

func TestThePartitionIsThatOfTheProductOrOrderID(t *testing.T) {
	f := newFixture(t)
	f.post("", array(60, func(i int) string {
		return fmt.Sprintf(`{"eventType":"%s","productId":"gid://shop/%d","orderId":"gid://shop/%[2]d"}`, []string{"PRODUCT_VIEWED", "ORDER_CREATED"}[i%2], i/4)
	}))
	byKey := kgo.StickyKeyPartitioner(nil).ForTopic("")
	records := f.read()
	for _, record := range records {
		id := gjson.GetBytes(record.Value, "productId").Str
		if want := byKey.Partition(&kgo.Record{Key: []byte(id)}, 3); int(record.Partition) != want {
			t.Errorf("%s is in partition %d, want %d", record.Key, record.Partition, want)
		}
	}
	if len(records) != 60 {
		t.Errorf("Kafka has %d records", len(records))
	}
}

func TestEveryRecordNamesItsShop(t *testing.T) {
	f := newFixture(t)
	for _, f.config.Namespace = range []string{"", "outlet"} {
		f.expect(f.post("", "["+view+","+giveBack+",7]"), http.StatusAccepted, `"accepted":2`)
		for _, record := range f.read() {
			if shop, found := header(record, mapping.ShopHeader); !found || shop != f.config.Namespace {
				t.Errorf("%s has the headers %q", record.Value, record.Headers)
			}
		}
	}
}

func TestBatchesAboveTheTopicsLimitAreSplit(t *testing.T) {
	f := newFixture(t, "max.message.bytes", "4096")
	a := f.replica()
	var posts sync.WaitGroup
	for range 4 {
		posts.Go(func() {
			body := array(500, func(int) string {
				return `{"eventType":"PRODUCT_VIEWED","productId":1,"eventId":"` + rand.Text() + `"}`
			})
			if w := f.postTo(a, "", body); !strings.Contains(w.Body.String(), `"accepted":500,"rejected":[]`) {
				t.Errorf("got %d %s", w.Code, w.Body)
			}
		})
	}
	posts.Wait()
	records, ids := f.read(), map[string]bool{}
	for _, record := range records {
		ids[gjson.GetBytes(record.Value, "eventId").Str] = true
	}
	if len(records) != 2000 || len(ids) != 2000 {
		t.Errorf("Kafka has %d records of %d views, want 2000 of each", len(records), len(ids))
	}
}

func TestAnEventAboveTheTopicsLimitIs413AndNothingIsTaken(t *testing.T) {
	f := newFixture(t, "max.message.bytes", "4096")
	f.expect(f.post("", randomOrder(500)), http.StatusRequestEntityTooLarge, "index 0")
	f.expect(f.post("", "[7,"+view+","+randomOrder(500)+","+like+"]"), http.StatusRequestEntityTooLarge, "index 2")
	if records := f.read(); len(records) != 0 {
		t.Errorf("Kafka has %d records", len(records))
	}
}

func TestAnEventThatProvesTooLargeAfterOthersWereTakenIsRejected(t *testing.T) {
	f := newFixture(t, "max.message.bytes", "8192")
	compresses := `{"eventType":"ORDER_CREATED","orderId":2,"items":` + array(1500, func(int) string { return `{"productId":"12345678"}` }) + `}`
	w := f.post("", "["+randomOrder(500)+",7,"+compresses+"]")
	f.expect(w, http.StatusAccepted, `"accepted":1,"rejected":[{"index":0,"reason":"the event has`)
	letters := slices.DeleteFunc(f.read(), func(record *kgo.Record) bool {
		_, rejected := header(record, mapping.RejectedHeader)
		return !rejected
	})
	if len(letters) != 2 {
		t.Errorf("Kafka has %d rejected events, want 2", len(letters))
	}
}

// Of updates with the same time, the one that arrives last stands.
func TestTheLastUpdateOfAProductArrivesLast(t *testing.T) {
	f := newFixture(t)
	f.config.Kafka = append(f.config.Kafka, kgo.ProducerBatchMaxBytes(1024))
	large := func(categories int) string {
		return `{"eventType":"PRODUCT_UPDATED","productId":1,"price":9,"categories":` + array(categories, func(int) string { return `"` + strings.Repeat(rand.Text(), 4) + `"` }) + `}`
	}
	for body, price := range map[string]int64{
		"[" + update + "," + large(15) + "]":                   9,
		"[" + large(15) + "," + large(12) + "," + update + "]": 5,
	} {
		f.expect(f.post("", body), http.StatusAccepted, `"rejected":[]`)
		records := f.read()
		if last := records[len(records)-1].Value; gjson.GetBytes(last, "price").Int() != price {
			t.Errorf("the last record is %.200s, want the price %d", last, price)
		}
	}
}

func TestARejectedEventIsCutToTheTopicsLimit(t *testing.T) {
	f := newFixture(t, "max.message.bytes", "4096")
	bad := strings.Replace(randomOrder(500), "ORDER_CREATED", "CART_OPENED", 1)
	f.expect(f.post("", "["+bad+","+view+"]"), http.StatusAccepted, `"accepted":1,`)
	records := f.read()
	if len(records) != 2 || !slices.ContainsFunc(records, func(r *kgo.Record) bool { return len(r.Value) > 1000 && bytes.HasPrefix([]byte(bad), r.Value) }) {
		t.Errorf("Kafka has %d records, want the view and the start of the rejected event", len(records))
	}
}

func TestARejectedEventThatKafkaRefusesFailsNoOther(t *testing.T) {
	f := newFixture(t)
	f.config.CatalogTopic = "missing"
	f.config.Kafka = append(f.config.Kafka, kgo.UnknownTopicRetries(0))
	a := f.replica()
	f.expect(f.postTo(a, "", "[7,"+giveBack+"]"), http.StatusAccepted, `"accepted":1,`)
	wantFailing(t, rejectedTrouble)
	f.expect(f.postTo(a, "", "[7]"), http.StatusServiceUnavailable, "")
}

func TestKafkasRefusalIsReported(t *testing.T) {
	f := newFixture(t)
	f.config.OrderTopic = "missing"
	f.config.Kafka = append(f.config.Kafka, kgo.UnknownTopicRetries(0))
	f.expect(f.post("", giveBack), http.StatusServiceUnavailable, "")
	wantFailing(t, acceptedTrouble)
}

func wantFailing(t *testing.T, trouble ops.Trouble) {
	t.Helper()
	if failures := ops.Failures(); !slices.ContainsFunc(failures, func(f ops.Failure) bool { return f.Task == trouble.Task }) {
		t.Errorf("%q is not among the failures %v", trouble.Task, failures)
	}
}
