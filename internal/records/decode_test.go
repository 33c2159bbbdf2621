package records

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func TestADeadLetterOfAMappedBatchHoldsOnlyItsOwnEvent(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	pool, err := postgres.Open(ctx, testenv.Postgres(t))
	check(pool, err)
	t.Cleanup(pool.Close)
	check(postgres.Migrate(ctx, pool))
	l, err := ledger.Open(ctx, pool, ledger.Shop{Timezone: "UTC"})
	check(l, err)
	ga4, err := mapping.Preset("ga4")
	check(ga4, err)
	book := func(value string, headers map[string]string) int {
		record := &kgo.Record{Topic: "tracking", Value: []byte(value), Timestamp: time.Now()}
		for name, text := range headers {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: []byte(text)})
		}
		batch := l.NewBatch(ledger.Kafka)
		check(nil, Decoder{Mappings: map[string]*mapping.Mapping{"tracking": ga4}}.Decode(ctx, l, []*kgo.Record{record}, batch))
		check(l.Book(ctx, batch))
		return batch.Events()
	}

	const view, nameless = `{"name":"view_item","params":{"items":[{"item_id":"a"}]}}`, `{"name":"view_item"}`
	if counted := book(`{"events":[`+view+`,{"name":"login"},`+nameless+`]}`, nil) + book(nameless, nil); counted != 1 {
		t.Errorf("counted %d events, want 1", counted)
	}
	type letter struct {
		Payload string
		Headers map[string]string
	}
	rows, _ := pool.Query(ctx, `select convert_from(payload, 'UTF8'), headers from dead_letters order by id`)
	letters, err := pgx.CollectRows(rows, pgx.RowToStructByPos[letter])
	if err != nil || len(letters) != 2 || letters[0].Payload != `{"eventType":"PRODUCT_VIEWED"}` || letters[1].Payload != nameless {
		t.Fatalf("dead letters %v, %v", letters, err)
	}
	if counted := book(`{"eventType":"PRODUCT_VIEWED","productId":"b"}`, letters[0].Headers); counted != 1 {
		t.Errorf("a mended dead letter counted %d events, want 1", counted)
	}
}

// decodeOffline decodes with a ledger that has no database, and so panics if an event names a currency.
func decodeOffline(t *testing.T, d Decoder, records ...*kgo.Record) *ledger.Batch {
	t.Helper()
	l, err := ledger.New(nil, ledger.Shop{Timezone: "UTC"})
	if err != nil {
		t.Fatal(err)
	}
	batch := l.NewBatch(ledger.Kafka)
	if err := d.Decode(t.Context(), l, records, batch); err != nil {
		t.Fatal(err)
	}
	return batch
}

func viewRecord(headers ...kgo.RecordHeader) *kgo.Record {
	return &kgo.Record{Value: []byte(`{"eventType":"PRODUCT_VIEWED","productId":"a"}`), Timestamp: time.Now(), Headers: headers}
}

func TestARecordPostedToAnotherShopIsSkipped(t *testing.T) {
	postedTo := func(shop string) kgo.RecordHeader {
		return kgo.RecordHeader{Key: mapping.ShopHeader, Value: []byte(shop)}
	}
	rejected := kgo.RecordHeader{Key: mapping.RejectedHeader, Value: []byte("why")}
	for shop, other := range map[string]string{"": "eu", "eu": "", "us": "eu"} {
		skips := skipped.total.WithLabelValues("(another shop)")
		before := testutil.ToFloat64(skips)
		batch := decodeOffline(t, Decoder{Namespace: shop}, viewRecord(), viewRecord(postedTo(shop)), viewRecord(postedTo(other)), viewRecord(postedTo(other), rejected))
		if rise := testutil.ToFloat64(skips) - before; batch.Events() != 2 || len(batch.Rejected()) != 0 || rise != 2 {
			t.Errorf("shop %q: %d events, %d dead letters and %v skipped, want 2, 0 and 2", shop, batch.Events(), len(batch.Rejected()), rise)
		}
	}
}

func TestAPanicIsTheDeadLetterOfItsRecord(t *testing.T) {
	t.Parallel()
	panics := viewRecord()
	panics.Value = []byte(`{"eventType":"ORDER_CREATED","orderId":"1","currency":"EUR","items":[{"productId":"a"}]}`)
	batch := decodeOffline(t, Decoder{}, viewRecord(), panics, viewRecord())
	if letters := batch.Rejected(); batch.Events() != 2 || len(letters) != 1 || !strings.Contains(letters[0].Reason, "a bug") || !bytes.Equal(letters[0].Payload, panics.Value) {
		t.Errorf("%d events and the dead letters %+v", batch.Events(), letters)
	}
}
