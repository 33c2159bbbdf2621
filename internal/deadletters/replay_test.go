package deadletters_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/shelfrank/shelfrank/internal/deadletters"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/records"
	"github.com/shelfrank/shelfrank/internal/testenv"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func TestReplaysCountOnceAndLeaveWhatFailsAgain(t *testing.T) {
	ctx := t.Context()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	pool, err := postgres.Open(ctx, testenv.Postgres(t))
	must(err)
	defer pool.Close()
	_, err = postgres.Migrate(ctx, pool)
	must(err)
	l, err := ledger.Open(ctx, pool, ledger.Shop{Timezone: "UTC"})
	must(err)
	views := func() (total int) {
		must(pool.QueryRow(ctx, `select coalesce(sum(view_count), 0) from product_metrics`).Scan(&total))
		return total
	}

	const tracked, file = 2500, ledger.Source(3)
	kafka, rows := l.NewBatch(ledger.Kafka), l.NewBatch(file)
	for range tracked {
		kafka.Reject(ledger.DeadLetter{Stream: "tracking", Arrived: time.Now(), Payload: []byte(`{"type":"track","event":"Product Viewed","properties":{"product_id":"a"}}`)})
	}
	kafka.Reject(ledger.DeadLetter{Stream: "tracking", Reason: "broken", Payload: []byte(`{`)})
	kafka.Reject(ledger.DeadLetter{Stream: "tracking", Gap: true})
	// The first row was in the future when it was imported. The import itself refused the second.
	rows.Reject(ledger.DeadLetter{Stream: "a.csv", Reason: "occurredAt 2024-05-01T00:00:00Z is more than an hour ahead", Payload: []byte(`{"eventType":"PRODUCT_VIEWED","productId":"b","occurredAt":"2024-05-01T00:00Z"}`)})
	rows.Reject(ledger.DeadLetter{Stream: "a.csv", Payload: []byte(`{"eventType":"PRODUCT_VIEWED","productId":"1.2E+15","occurredAt":"2024-03-01T00:00Z"}`)})
	for _, batch := range []*ledger.Batch{kafka, rows} {
		_, err = l.Book(ctx, batch)
		must(err)
	}
	_, err = pool.Exec(ctx, `update dead_letters set rejected_at = '2024-04-01'`)
	must(err)

	replayer := deadletters.Replayer{Ledger: l}
	outcome, err := replayer.Replay(ctx, ledger.LetterFilter{Stream: "tracking"})
	if must(err); outcome.Replayed != 0 || outcome.Stayed != tracked+2 || views() != 0 {
		t.Fatalf("without the mapping: %+v", outcome)
	}

	segment, err := mapping.Preset("segment")
	must(err)
	replayer.Decoder.Mappings = map[string]*mapping.Mapping{"tracking": segment}
	var (
		replays sync.WaitGroup
		counted atomic.Int64
	)
	for range 3 {
		replays.Go(func() {
			outcome, err := replayer.Replay(ctx, ledger.LetterFilter{})
			if counted.Add(int64(outcome.Counted)); err != nil || outcome.Stayed != 3 {
				t.Errorf("replay: %+v, %v", outcome, err)
			}
		})
	}
	replays.Wait()
	if counted.Load() != tracked+1 || views() != tracked+1 {
		t.Errorf("the replays counted %d and the ledger holds %d, want %d", counted.Load(), views(), tracked+1)
	}
	left, err := l.CountLetters(ctx, ledger.LetterFilter{})
	must(err)
	if diff := cmp.Diff([]int64{2, 1}, []int64{left.Events, left.Gaps}); diff != "" {
		t.Errorf("letters and gaps left: %s", diff)
	}
	_, err = l.UndoFile(ctx, file, ledger.Apply)
	if must(err); views() != tracked {
		t.Error("undoing the import left its replayed row")
	}
}

func TestALetterOfAnotherShopOrThatTheLedgerRefusesHoldsUpNoOther(t *testing.T) {
	s := testshop.New(t, "UTC")
	_, err := s.Pool.Exec(t.Context(), `insert into order_facts (id, facts) values ('damaged', '\xff')`)
	s.Must(err)
	batch := s.Ledger.NewBatch(ledger.Kafka)
	for _, order := range []struct{ id, shop string }{{"first", "eu"}, {"damaged", "eu"}, {"foreign", "us"}, {"last", "eu"}} {
		batch.Reject(ledger.DeadLetter{
			Arrived: time.Now(), Headers: map[string]string{mapping.ShopHeader: order.shop},
			Payload: []byte(`{"eventType":"ORDER_CREATED","orderId":"` + order.id + `","items":[{"productId":"a"}]}`),
		})
	}
	_, err = s.Ledger.Book(t.Context(), batch)
	s.Must(err)
	outcome, err := deadletters.Replayer{Ledger: s.Ledger, Decoder: records.Decoder{Namespace: "eu"}}.Replay(t.Context(), ledger.LetterFilter{})
	if err != nil || outcome.Counted != 2 || outcome.Stayed != 2 || len(outcome.Reasons) != 2 {
		t.Errorf("%+v, %v", outcome, err)
	}
}
