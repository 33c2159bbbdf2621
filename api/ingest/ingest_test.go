package ingest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/api/reply"
	"github.com/shelfrank/shelfrank/api/route"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

const (
	view     = `{"eventType":"PRODUCT_VIEWED","productId":1}`
	like     = `{"eventType":"PRODUCT_LIKED","productId":1,"userId":7}`
	update   = `{"eventType":"PRODUCT_UPDATED","productId":1,"price":5}`
	giveBack = `{"eventType":"ORDER_CREATED","orderId":1,"productId":1,"quantity":-1}`
)

type fixture struct {
	t      *testing.T
	config Config
	broker *kfake.Cluster

	reader      *kgo.Client
	recordsRead int64
}

// newFixture starts a broker whose topics have the settings, given as names and values in turn.
func newFixture(t *testing.T, topicSettings ...string) *fixture {
	t.Parallel()
	broker, err := kfake.NewCluster(kfake.NumBrokers(1))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(broker.Close)
	settings := map[string]string{}
	for pair := range slices.Chunk(topicSettings, 2) {
		settings[pair[0]] = pair[1]
	}
	if err := errors.Join(broker.CreateTopic("catalog-events", 3, settings), broker.CreateTopic("order-events", 3, settings)); err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, broker: broker, config: Config{
		Kafka: []kgo.Opt{kgo.SeedBrokers(broker.ListenAddrs()...)}, CatalogTopic: "catalog-events", OrderTopic: "order-events",
	}}
	f.useDatabase("postgres://127.0.0.1/never-connected").Close()
	return f
}

// useDatabase gives later replicas a ledger of their own. Most tests have PostgreSQL out of reach.
func (f *fixture) useDatabase(url string) *pgxpool.Pool {
	f.t.Helper()
	pool, err := pgxpool.New(f.t.Context(), url)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(pool.Close)
	if f.config.Ledger, err = ledger.New(pool, ledger.Shop{Timezone: "Europe/Berlin"}); err != nil {
		f.t.Fatal(err)
	}
	return pool
}

func (f *fixture) replica() *API {
	f.t.Helper()
	a, err := New(f.config)
	if err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(a.Close)
	return a
}

// post sends each request to a replica of its own.
func (f *fixture) post(query, body string, headers ...string) *httptest.ResponseRecorder {
	f.t.Helper()
	return f.postTo(f.replica(), query, body, headers...)
}

func (f *fixture) postTo(a *API, query, body string, headers ...string) *httptest.ResponseRecorder {
	ctx := route.WithCaller(f.t.Context(), route.Caller{KeyID: "shop", Scope: route.Ingest})
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/api/v1/events"+query, strings.NewReader(body))
	for pair := range slices.Chunk(headers, 2) {
		r.Header.Set(pair[0], pair[1])
	}
	w := httptest.NewRecorder()
	if err := a.post(w, r); err != nil {
		reply.Fail(w, r, err)
	}
	return w
}

// expect checks the status of an answer, and a part of its body.
func (f *fixture) expect(w *httptest.ResponseRecorder, status int, says string) {
	f.t.Helper()
	if w.Code != status || !strings.Contains(w.Body.String(), says) {
		f.t.Fatalf("got %d %.300s, want %d with %s", w.Code, w.Body, status, says)
	}
}

// read returns the records that Kafka has taken since the last read, in the order of each partition.
func (f *fixture) read() (records []*kgo.Record) {
	f.t.Helper()
	if f.reader == nil {
		var err error
		f.reader, err = kgo.NewClient(f.config.Kafka[0], kgo.ConsumeTopics("catalog-events", "order-events"), kgo.FetchMaxWait(20*time.Millisecond))
		if err != nil {
			f.t.Fatal(err)
		}
		f.t.Cleanup(f.reader.Close)
	}
	var end int64
	for _, partition := range slices.Concat(f.broker.PartitionInfos("catalog-events"), f.broker.PartitionInfos("order-events")) {
		end += partition.HighWatermark
	}
	testenv.Eventually(f.t, "records arrive", func() bool {
		records = append(records, f.reader.PollFetches(nil).Records()...) //nolint:staticcheck // a nil context polls without waiting
		return f.recordsRead+int64(len(records)) >= end
	})
	f.recordsRead += int64(len(records))
	return records
}

// records returns the next count records as topic, product or order, and value, sorted.
func (f *fixture) records(count int) (lines []string) {
	f.t.Helper()
	testenv.Eventually(f.t, "records arrive", func() bool {
		for _, record := range f.read() {
			subject, _, _ := strings.Cut(string(record.Key), "/")
			lines = append(lines, fmt.Sprintf("%s %s %s", record.Topic, subject, record.Value))
		}
		return len(lines) >= count
	})
	slices.Sort(lines)
	return lines
}

func TestBatchIsJudgedEventByEvent(t *testing.T) {
	f := newFixture(t)
	before := time.Now()
	w := f.post("", `[`+view+`, 7, {"eventType":"CART_OPENED"}, {"eventType":"PRODUCT_LIKED","productId":1},
		{"eventType":"ORDER_CREATED","occurredAt":"2026-04-15T10:00","email":"x","payload":{"orderId":4,"items":[{"productId":1,"quantity":2,"unitPrice":"1.5"}]}}]`)
	want := `{"accepted":2,"rejected":[{"index":1,"reason":"the event is not a JSON object"},` +
		`{"index":2,"reason":"eventType \"CART_OPENED\" is unknown"},{"index":3,"reason":"userId is missing"}]}`
	if got := gjson.Get(w.Body.String(), "data").Raw; w.Code != http.StatusAccepted || got != want {
		t.Fatalf("got %d %s", w.Code, w.Body)
	}
	records := f.records(5)
	letters := []string{`catalog-events  7`, `catalog-events  {"eventType":"CART_OPENED"}`, `catalog-events  {"eventType":"PRODUCT_LIKED","productId":1}`}
	if diff := cmp.Diff(letters, records[:3]); diff != "" {
		t.Errorf("the dead letters:\n%s", diff)
	}
	records = records[3:]
	if at := gjson.Get(strings.TrimPrefix(records[0], "catalog-events 1 "), "occurredAt").Time(); at.Before(before) || at.After(time.Now()) {
		t.Errorf("the view does not have its arrival time: %s", records[0])
	}
	order := `order-events 4 {"eventType":"ORDER_CREATED","items":[{"productId":1,"quantity":2,"unitPrice":"1.5"}],"occurredAt":"2026-04-15T08:00:00.000000000Z","orderId":4}`
	if records[1] != order {
		t.Errorf("got  %s\nwant %s", records[1], order)
	}
}

func TestOtherShapes(t *testing.T) {
	f := newFixture(t)
	f.config.Mappings = map[string]string{"app": filepath.Join(t.TempDir(), "app.yaml")}
	if err := os.WriteFile(f.config.Mappings["app"], []byte("fields: {eventType: {header: x_kind}, productId: sku}"), 0o600); err != nil {
		t.Fatal(err)
	}
	const track = `{"type":"track","event":"Product Viewed","messageId":"m1","properties":{"product_id":"p1"}}`
	for _, c := range []struct{ query, body, says string }{
		{"?preset=segment", track, `{"accepted":1,"rejected":[]}`},
		{"?preset=segment", `{"batch":[{"type":"track","event":"Signed Up"},` + track + `]}`, `{"accepted":1,"skipped":1,"rejected":[]}`},
		{"?mapping=app", `{"sku":"p1"}`, `{"accepted":1,"rejected":[]}`},
		{"?preset=segmnt", track, `preset \"segmnt\" is unknown`},
		{"?present=segment", track, `\"present\" is not a parameter`},
		{"?preset=segment&mapping=app", track, "one preset or one mapping"},
	} {
		if w := f.post(c.query, c.body, "X-Kind", "PRODUCT_VIEWED"); !strings.Contains(w.Body.String(), c.says) {
			t.Errorf("%s: got %d %s", c.query, w.Code, w.Body)
		}
	}
	for _, record := range f.records(3) {
		rules := event.Rules{Now: time.Now()}
		if e, err := rules.Parse(strings.TrimPrefix(record, "catalog-events p1 "), time.Time{}); err != nil || e.Type != event.Viewed || e.ProductID != "p1" {
			t.Errorf("the consumer reads %s as %+v, %v", record, e, err)
		}
	}
}

func TestLimits(t *testing.T) {
	f := newFixture(t)
	order := func(idBytes int) string {
		items := make([]string, 10_000)
		for i := range items {
			items[i] = `{"productId":"` + (rand.Text() + rand.Text() + rand.Text() + rand.Text())[:idBytes] + `"}`
		}
		return `{"eventType":"ORDER_CREATED","orderId":1,"items":[` + strings.Join(items, ",") + `]}`
	}
	for name, c := range map[string]struct {
		body   string
		status int
		says   string
	}{
		"a full batch":       {"[" + strings.Repeat(view+",", 9999) + view + "]", 202, `"accepted":10000`},
		"one more":           {"[" + strings.Repeat(view+",", 10000) + view + "]", 400, "at most 10000 events"},
		"no events":          {"[]", 202, `"accepted":0,"rejected":[]`},
		"no body":            {"", 400, "not valid JSON"},
		"lines":              {view + "\n" + view, 400, "not valid JSON"},
		"a number":           {"7", 400, "one event or an array"},
		"endless nesting":    {strings.Repeat("[", route.MaxBodyBytes), 400, "not valid JSON"},
		"too many bytes":     {strings.Repeat(" ", route.MaxBodyBytes) + view, 413, "at most 8 MiB"},
		"the largest order":  {order(87), 202, `"accepted":1,`},
		"an order too large": {order(100), 202, "the limit is 1048576"},
	} {
		if w := f.post("", c.body); w.Code != c.status || !strings.Contains(w.Body.String(), c.says) {
			t.Errorf("%s: got %d %.200s", name, w.Code, w.Body)
		}
	}
}

func TestRetryAfterAHalfDoneTrySendsTheSameEvents(t *testing.T) {
	f := newFixture(t).withDatabase()
	const body = `[` + view + `,` + view + `,` + like + `,` + giveBack + `]`
	// What tells an event from its repeat: a view's id, and all of any other.
	identities := func(records []string) []string {
		for i, record := range records {
			if strings.Contains(record, "PRODUCT_VIEWED") {
				records[i] = gjson.Get(strings.SplitN(record, " ", 3)[2], "eventId").Str
			}
		}
		slices.Sort(records)
		return slices.Compact(records)
	}

	f.config.OrderTopic = "missing"
	f.config.Kafka = append(f.config.Kafka, kgo.UnknownTopicRetries(1))
	if w := f.post("", body, "Idempotency-Key", "a"); w.Code != http.StatusServiceUnavailable {
		t.Fatalf("the first try got %d %s", w.Code, w.Body)
	}
	half := f.records(3)
	f.config.OrderTopic = "order-events"
	f.post("", body, "Idempotency-Key", "a")
	whole := identities(f.records(4))
	f.post("", strings.ReplaceAll(body, ",", " , "), "Idempotency-Key", "a")
	if diff := cmp.Diff(whole, identities(slices.Concat(half, whole, f.records(4)))); diff != "" || len(whole) != 4 {
		t.Errorf("three tries sent %v, and besides:\n%s", whole, diff)
	}

	f.post("", body, "Idempotency-Key", "b")
	f.post("", strings.ReplaceAll(body, `"productId":1`, `"productId":2`), "Idempotency-Key", "a")
	if all := identities(append(f.records(8), whole...)); len(all) != 12 {
		t.Errorf("another key, and other events under the same key, gave %d distinct events, want 12", len(all))
	}
}

func TestARejectedEventIsMarkedSoThatTheConsumerNeverCountsIt(t *testing.T) {
	f := newFixture(t)
	f.post("", fmt.Sprintf(`{"eventType":"PRODUCT_VIEWED","productId":1,"occurredAt":%d}`, time.Now().Add(2*time.Hour).Unix()))
	headers := f.read()[0].Headers
	if last := headers[len(headers)-1]; last.Key != mapping.RejectedHeader || !strings.Contains(string(last.Value), "more than an hour ahead") {
		t.Errorf("Kafka got the headers %q", headers)
	}
}

func TestEachTryOfARejectedViewLeavesTheSameID(t *testing.T) {
	f := newFixture(t)
	for range 2 {
		f.post("", `{"eventType":"PRODUCT_VIEWED","productId":1,"occurredAt":"2099-01-01T00:00Z"}`, "Idempotency-Key", "a")
	}
	if got := f.records(2); got[0] != got[1] || !strings.Contains(got[0], `"eventId":"http-`) {
		t.Errorf("Kafka got %q", got)
	}
}

func TestAChunkedBodyCountsAgainstTheBytesInFlight(t *testing.T) {
	a := newFixture(t).replica()
	post := func(padding int) error {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(strings.Repeat(" ", padding)+"[]"))
		r.ContentLength = -1
		return a.post(httptest.NewRecorder(), r)
	}
	if err := post(2 << 20); err != nil || !a.inFlight.TryAcquire(maxBytesInFlight-2<<20) {
		t.Fatalf("an idle replica must take a large body and give its share back: %v", err)
	}
	if small, large := post(0), post(2<<20); small != nil || !errors.Is(large, errBusy) {
		t.Errorf("a busy replica gave %v to a small body and %v to a large one", small, large)
	}
}

func TestKafkaDownIs503(t *testing.T) {
	f := newFixture(t)
	f.broker.Close()
	w := f.post("", view)
	if w.Code != http.StatusServiceUnavailable || w.Header().Get("Retry-After") == "" || strings.Contains(w.Body.String(), "127.0.0.1") {
		t.Errorf("got %d %v %s", w.Code, w.Header(), w.Body)
	}
}
