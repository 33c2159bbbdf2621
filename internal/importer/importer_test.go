package importer_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/jackc/pgx/v5"

	"github.com/shelfrank/shelfrank/internal/event"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mapping"
	"github.com/shelfrank/shelfrank/internal/postgres"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

const (
	header      = "eventType,occurredAt,productId,orderId,quantity,unitPrice,productName\n"
	countsQuery = `select concat_ws(' ', metric_date, product_id, view_count, like_count, order_count, units, trim_scale(order_amount))
		from product_metrics_daily order by metric_date, product_id`
)

type shop struct {
	*importer.Importer
	t *testing.T
}

func newShop(t *testing.T) shop {
	t.Parallel()
	pool := must(postgres.Open(t.Context(), testenv.Postgres(t)))
	t.Cleanup(pool.Close)
	must(postgres.Migrate(t.Context(), pool))
	return shop{&importer.Importer{Pool: pool, Ledger: must(ledger.Open(t.Context(), pool, ledger.Shop{Timezone: zone}))}, t}
}

func (s shop) run(q importer.Request) importer.Report {
	s.t.Helper()
	report, err := s.Run(s.t.Context(), q)
	if err != nil {
		s.t.Fatal(err)
	}
	return report
}

func (s shop) refuses(q importer.Request, want string) {
	s.t.Helper()
	before := s.lines(countsQuery)
	if _, err := s.Run(s.t.Context(), q); err == nil || !strings.Contains(err.Error(), want) {
		s.t.Errorf("got %v, want %q in it", err, want)
	}
	s.expect(countsQuery, before...)
}

func (s shop) lines(query string) []string {
	rows, _ := s.Pool.Query(s.t.Context(), query)
	return must(pgx.CollectRows(rows, pgx.RowTo[string]))
}

func (s shop) expect(query string, want ...string) {
	s.t.Helper()
	if diff := cmp.Diff(want, s.lines(query), cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		s.t.Errorf("(-want +got):\n%s", diff)
	}
}

func (s shop) fromKafka(events ...string) {
	rules, batch := event.Rules{Calendar: s.Ledger.Calendar, Now: time.Now()}, s.Ledger.NewBatch(ledger.Kafka)
	for _, text := range events {
		batch.Add(new(must(rules.Parse(text, rules.Now))))
	}
	must(s.Ledger.Book(s.t.Context(), batch))
}

func views(times ...string) string {
	text := header
	for _, at := range times {
		text += "PRODUCT_VIEWED," + at + ",a,,1,,\n"
	}
	return text
}

func TestTheSameBytesChangeNothing(t *testing.T) {
	s, text := newShop(t), views("2020-02-03 10:00")
	if report := s.run(request(t, importer.Events, text, text)); report.Counted != 1 || len(report.Known) != 1 {
		t.Errorf("a file given twice: %+v", report)
	}
	if report := s.run(request(t, importer.Events, gzipped(text))); report.Files != 0 || report.Known[0].Import != 1 {
		t.Errorf("the same file, gzipped: %+v", report)
	}
	s.expect(countsQuery, "2020-02-03 a 1 0 0 0 0")

	other := request(t, importer.Events, text)
	other.Mapping = must(other.Mapping.With(mapping.Shorthand{Type: "ORDER_CREATED"}))
	s.refuses(other, "imports undo 1")
	if removed := must(s.Undo(t.Context(), 1, ledger.Preview)); removed.Views != 1 {
		t.Errorf("the preview: %+v", removed)
	}
	s.refuses(other, "another mapping")
	must(s.Undo(t.Context(), 1, ledger.Apply))
	s.run(other)
	s.expect(countsQuery, "2020-02-03 a 0 0 1 1 0")
}

func TestAMappingThatBookedNothingCanBeReplaced(t *testing.T) {
	s := newShop(t)
	q := request(t, importer.Events, "eventType,occurredAt,productId,email\npv,2020-02-03,a,somebody@example.com\n")
	s.run(q)
	s.expect(`select convert_from(payload, 'UTF8') from dead_letters`, `{"eventType":"pv","occurredAt":"2020-02-03T00:00:00+01:00","productId":"a"}`)
	q.Mapping = must(q.Mapping.With(mapping.Shorthand{TypeValues: map[string]string{"pv": "PRODUCT_VIEWED"}}))
	s.run(q)
	s.expect(countsQuery, "2020-02-03 a 1 0 0 0 0")
	s.expect(`select origin from dead_letters`)
}

func TestOverlapsAreRefusedBeforeAnythingIsBooked(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Events, views("2020-02-01 10:00", "2020-02-03 10:00"), views("2020-02-02 10:00")))
	s.fromKafka(`{"eventType":"PRODUCT_VIEWED","productId":"a","occurredAt":"2020-02-05T10:00"}`)

	q := request(t, importer.Events, header+"ORDER_CREATED,2020-02-03,b,,1,1,\n", views("2020-02-03 10:00", "2020-02-04 10:00", "2020-02-05 10:00"))
	s.refuses(q, "import 1 and Kafka")
	q.From = time.Date(2020, 2, 4, 9, 0, 0, 0, time.UTC)
	s.refuses(q, "--until 2020-02-05T10:00:00+01:00")
	q.Until = q.From.AddDate(0, 0, 1)
	if report := s.run(q); report.Counted != 1 || report.Skipped.Total() != 3 {
		t.Errorf("a cut: %+v", report)
	}
	q.From, q.Until, q.AllowOverlap = time.Time{}, q.From, true
	s.run(q)
	s.expect(countsQuery, "2020-02-01 a 1 0 0 0 0", "2020-02-02 a 1 0 0 0 0", "2020-02-03 a 2 0 0 0 0", "2020-02-03 b 0 0 1 1 1", "2020-02-04 a 1 0 0 0 0", "2020-02-05 a 1 0 0 0 0")
	s.refuses(request(t, importer.Events, header+"ORDER_CREATED,2020-02-03,c,,1,1,\n"), "orders without an id")
}

func TestRowsOfAnOrderAddUpAndNameTheirProduct(t *testing.T) {
	s := newShop(t)
	s.fromKafka(`{"eventType":"PRODUCT_UPDATED","productId":"b","productName":"From the catalog"}`)
	q := request(t, importer.Events,
		header+"ORDER_CREATED,2020-02-03,a,1,2,5,damaged\nORDER_CREATED,2020-02-03,b,1,1,0,Bowl\nORDER_CREATED,2020-02-03,a,1,1,5,Mug\n",
		header+"ORDER_CREATED,2020-02-03,a,1,3,5,Mug\n")
	q.DryRun = true
	if report := s.run(q); report.Events.Total() != 4 || report.Free != 1 || len(must(s.List(t.Context()))) != 0 {
		t.Errorf("a dry run: %+v", report)
	}
	s.expect(countsQuery)
	q.DryRun = false
	if report := s.run(q); report.Counted != 3 || report.Duplicates != 1 {
		t.Errorf("got %+v", report)
	}
	s.expect(countsQuery, "2020-02-03 a 0 0 1 3 15", "2020-02-03 b 0 0 1 1 0")
	s.expect(`select name from products`, "From the catalog", "Mug")

	must(s.Undo(t.Context(), 1, ledger.Apply))
	q.SkipFree = true
	s.run(q)
	s.expect(countsQuery, "2020-02-03 a 0 0 1 3 15")
}

func TestTheFirstCurrencyIsTheShops(t *testing.T) {
	s, text := newShop(t), "eventType,occurredAt,productId,currency\n"
	report := s.run(request(t, importer.Events, text+"ORDER_CREATED,2020-02-03,a,eur\n"+strings.Repeat("ORDER_CREATED,2020-02-03,b,USD\n", 3000)))
	if currency := must(s.Ledger.Currency(t.Context())); currency != "EUR" || report.Counted != 1 || report.Rejected.Total() != 3000 {
		t.Errorf("currency %s, %+v", currency, report)
	}
}

// long returns a file that takes several transactions, and the counts that it gives.
func long(t *testing.T) (importer.Request, string) {
	const rows = 9000
	var text strings.Builder
	text.WriteString(header)
	for i := range rows {
		fmt.Fprintf(&text, "PRODUCT_VIEWED,2020-02-03,a,,,,\nORDER_CREATED,2020-02-03,a,%d,1,2,Mug\n", i)
	}
	return request(t, importer.Events, text.String()), fmt.Sprintf("2020-02-03 a %d 0 %[1]d %[1]d %d", rows, 2*rows)
}

// afterABatch calls do each time that a batch has been booked.
func afterABatch(do func()) func(string, int64) func(int64) {
	return func(stage string, _ int64) func(int64) {
		return func(int64) {
			if stage == "booking" {
				do()
			}
		}
	}
}

func TestAnInterruptedImportGoesOn(t *testing.T) {
	s := newShop(t)
	q, want := long(t)
	ctx, interrupt := context.WithCancel(t.Context())
	q.Progress = afterABatch(interrupt)
	first, err := s.Run(ctx, q)
	if state := must(s.List(t.Context()))[0].State; err == nil || first.Counted == 0 || first.Counted == first.Events.Total() || state != "unfinished" {
		t.Fatalf("error %v, %d counted, state %s", err, first.Counted, state)
	}
	if second := s.run(q); first.Counted+second.Counted != second.Events.Total() || second.Imports[0] != 1 {
		t.Errorf("%d counted, and then %+v", first.Counted, second)
	}
	s.expect(countsQuery, want)
	s.expect(`select name from products`, "Mug")
}

func TestTwoRunsAtOnceCountOnce(t *testing.T) {
	s := newShop(t)
	q, want := long(t)
	var runs sync.WaitGroup
	for range 2 {
		runs.Go(func() {
			other := importer.Importer{Pool: s.Pool, Ledger: must(ledger.Open(t.Context(), s.Pool, ledger.Shop{}))}
			if _, err := other.Run(t.Context(), q); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	s.expect(countsQuery, want)
	s.expect(`select state from import_files`, "done")
}

func TestUndoStopsARunningImport(t *testing.T) {
	s := newShop(t)
	q, _ := long(t)
	q.Progress = afterABatch(func() { must(s.Undo(t.Context(), 1, ledger.Apply)) })
	s.refuses(q, "undone while it ran")
}

func TestAnImportedViewRepeatsAnIDOnlyWithinItsHour(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Events, "eventType,eventId,productId,occurredAt\n"+
		"PRODUCT_VIEWED,1,a,2020-02-03 10:00\nPRODUCT_VIEWED,1,a,2020-02-03 10:30\nPRODUCT_VIEWED,1,a,2020-02-04 10:00\n"))
	s.expect(countsQuery, "2020-02-03 a 1 0 0 0 0", "2020-02-04 a 1 0 0 0 0")
	s.expect(`select id from view_ids`)
}
