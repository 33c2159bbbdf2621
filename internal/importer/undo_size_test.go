package importer_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/mirror"
	"github.com/shelfrank/shelfrank/internal/testenv"
)

func rows(count int, row func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(row(i) + "\n")
	}
	return text.String()
}

func TestAnUndoRemovesTheProductsThatOnlyItsImportNamed(t *testing.T) {
	s := newShop(t)
	sessions := func(day int) string {
		return header + rows(9000, func(i int) string { return fmt.Sprintf("PRODUCT_VIEWED,2020-02-0%d,session-%d,,,,", day, i) })
	}
	first := s.run(request(t, importer.Events, sessions(3), sessions(4))).Imports[0]
	second := s.run(request(t, importer.Events, header+"PRODUCT_VIEWED,2020-02-05,session-1,,,,")).Imports[0]
	s.fromKafka(`{"eventType":"ORDER_REFUNDED","eventId":"r","orderId":"early","productId":"session-2"}`, `{"eventType":"PRODUCT_VIEWED","productId":"real","occurredAt":"2020-02-06T10:00"}`)
	must(0, s.Ledger.SetBlocked(t.Context(), "session-3", true, "test"))
	follower := mirror.New(s.Ledger, mirror.Searchable)
	must(follower.Sync(t.Context()))

	must(s.Undo(t.Context(), first, ledger.Apply))
	s.expect(`select id from products`, "real", "session-1", "session-2", "session-3")
	must(s.Undo(t.Context(), second, ledger.Apply))
	s.expect(`select id from products`, "real", "session-2", "session-3")
	must(follower.Sync(t.Context())).Catalog(func(c *mirror.Catalog) {
		if c.Find("session-7") != 0 || c.Find("real") == 0 {
			t.Error("a running role still holds a removed product, or has lost another")
		}
	})

	s.fromKafka(`{"eventType":"PRODUCT_VIEWED","productId":"session-7","occurredAt":"2020-02-06T10:00"}`)
	s.expect(countsQuery, "2020-02-06 real 1 0 0 0 0", "2020-02-06 session-7 1 0 0 0 0")
}

// rowsRead returns how many rows of a table PostgreSQL has read, by scans and through its indexes.
func (s shop) rowsRead(table string) int {
	s.Pool.Reset() // a session reports its statistics when it ends
	testenv.Eventually(s.t, "the other sessions have ended", func() bool {
		return s.lines(`select count(*)::text from pg_stat_activity where datname = current_database() and backend_type = 'client backend'`)[0] == "1"
	})
	return must(strconv.Atoi(s.lines(`
		select (seq_tup_read + (select sum(idx_tup_read) from pg_stat_user_indexes i where i.relid = t.relid))::text
		from pg_stat_user_tables t where relname = '` + table + `'`)[0]))
}

func TestAnUndoReadsOnlyWhatItWithdraws(t *testing.T) {
	const orders, liveViews = 60_000, 20_000
	s := newShop(t)
	s.fromKafka(strings.Fields(rows(liveViews, func(i int) string {
		return fmt.Sprintf(`{"eventType":"PRODUCT_VIEWED","productId":"a","eventId":"v%d"}`, i)
	}))...)
	id := s.run(request(t, importer.Events, header+rows(orders, func(i int) string { return fmt.Sprintf("ORDER_CREATED,2020-02-03,a,%d,1,5,", i) }))).Imports[0]
	must(s.Pool.Exec(t.Context(), `analyze`))
	ordersBefore, viewsBefore := s.rowsRead("order_facts"), s.rowsRead("view_ids")

	must(s.Undo(t.Context(), id, ledger.Apply))
	if read := s.rowsRead("order_facts") - ordersBefore; read > 5*orders {
		t.Errorf("undoing %d orders read %d rows", orders, read)
	}
	if read := s.rowsRead("view_ids") - viewsBefore; read > 100 {
		t.Errorf("undoing no views read %d view ids", read)
	}
}

func TestRowsPastAnOrdersLimitAreRejected(t *testing.T) {
	s := newShop(t)
	report := s.run(request(t, importer.Events, header+rows(30_002, func(i int) string { return fmt.Sprintf("ORDER_CREATED,2020-02-03,p%d,0,1,5,", i) })))
	if report.Counted != 30_000 || report.Rejected.Total() != 2 {
		t.Errorf("counted %d, rejected %v", report.Counted, report.Rejected)
	}
	s.expect(`select split_part(origin, ':', 2) || ' ' || split_part(reason, ';', 1) from dead_letters`,
		"30002 orderId would have more than 30000 lines", "30003 orderId would have more than 30000 lines")
}
