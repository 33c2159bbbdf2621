package ledger_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shelfrank/shelfrank/internal/audit"
	"github.com/shelfrank/shelfrank/internal/boards"
	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/testenv/oracle"
	"github.com/shelfrank/shelfrank/internal/testenv/testshop"
)

func newShop(t *testing.T) *testshop.Shop {
	t.Parallel()
	return testshop.New(t, testshop.Midday())
}

// in gives an event a segment, from labels such as "market:de".
func in(e oracle.Event, labels ...string) oracle.Event {
	e.Segment = oracle.Segment{}
	for _, label := range labels {
		name, value, _ := strings.Cut(label, ":")
		e.Segment[name] = value
	}
	return e
}

// scores returns today's board of a segment.
func scores(s *testshop.Shop, labels ...string) string {
	return s.Board(boards.Request{Period: "daily", Segments: labels})
}

func wantVerified(t *testing.T, s *testshop.Shop) {
	t.Helper()
	if report, err := (audit.Auditor{Ledger: s.Ledger, Live: s.Live}).Verify(t.Context()); err != nil || !report.Passed() {
		t.Errorf("verify: %+v, %v", report, err)
	}
}

const totals = `select product_id, view_count, like_count, order_count, units from product_metrics order by 1`

func many(count int, event func(i int) oracle.Event) []oracle.Event {
	events := make([]oracle.Event, count)
	for i := range events {
		events[i] = event(i)
	}
	return events
}

var tenOClock = time.Date(2025, 3, 3, 10, 0, 0, 0, time.UTC)

func anotherProcess(t *testing.T, s *testshop.Shop) *ledger.Ledger {
	t.Helper()
	l, err := ledger.Open(t.Context(), s.Ledger.Pool(), ledger.Shop{})
	s.Must(err)
	return l
}

func book(t testing.TB, l *ledger.Ledger, batch *ledger.Batch) {
	t.Helper()
	if _, err := l.Book(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
}

// bookJSON books one batch. An event is its type, a day of March 2025, and its other fields with single quotes.
func bookJSON(t *testing.T, s *testshop.Shop, events ...string) {
	t.Helper()
	rules, batch := event.Rules{Calendar: s.Ledger.Calendar, Now: s.Now}, s.Ledger.NewBatch(ledger.Kafka)
	for _, text := range events {
		parts := strings.SplitN(text+" ", " ", 3)
		fields := strings.TrimSuffix(","+strings.TrimSpace(strings.ReplaceAll(parts[2], "'", `"`)), ",")
		e, err := rules.Parse(fmt.Sprintf(`{"eventType":%q,"occurredAt":"2025-03-%sT10:00:00Z","orderId":"9"%s}`, parts[0], parts[1], fields), time.Time{})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		batch.Add(&e)
	}
	_, err := s.Ledger.Book(t.Context(), batch)
	s.Must(err)
}
