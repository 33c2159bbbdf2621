package importer_test

import (
	"strings"
	"testing"

	"github.com/shelfrank/shelfrank/internal/deadletters"
	"github.com/shelfrank/shelfrank/internal/importer"
	"github.com/shelfrank/shelfrank/internal/ledger"
	"github.com/shelfrank/shelfrank/internal/ranking"
)

func salesIn(currency string, rows ...string) string {
	return "currency,eventType,orderId,occurredAt,productId,quantity,finalAmount\n" +
		currency + ",ORDER_CREATED," + strings.Join(rows, "\n"+currency+",ORDER_CREATED,") + "\n"
}

func (s shop) replayInDollars() {
	s.t.Helper()
	must(s.Pool.Exec(s.t.Context(), `update ledger_head set currency_is_set = true`))
	must(s.Ledger.SetRates(s.t.Context(), []ledger.Rate{{Currency: "USD", Rate: ranking.Parity}}, "test"))
	must(deadletters.Replayer{Ledger: s.Ledger}.Replay(s.t.Context(), ledger.LetterFilter{}))
}

func TestOrdersThatWaitForARateAreComparedToo(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Events, salesIn("EUR", "1,2020-02-03,a,5,50")))
	otherStore := request(t, importer.Events, salesIn("USD", "1,2020-01-05,b,1,30")+",ORDER_CANCELLED,1,2020-01-06,,,\n")
	s.refuses(otherStore, `0.csv:2 has 1 x "b"`)

	otherStore.OrderPrefixes = map[string]string{otherStore.Files[0]: "us-"}
	s.run(otherStore)
	s.replayInDollars()
	s.expect(countsQuery, "2020-02-03 a 0 0 1 5 50")
}

func TestReplayedRowsReplaceIfTheirImportDid(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Events, salesIn("EUR", "1,2020-02-03,a,1,1")))
	s.run(request(t, importer.Events, salesIn("USD", "2,2020-02-03,b,50,500")))
	newer := request(t, importer.Events, salesIn("USD", "2,2020-02-03,b,2,20", "2,2020-02-03,b,3,30"))
	s.refuses(newer, `of import 2 has 50 x "b"`)
	newer.Settlement = importer.Replace
	s.run(newer)
	s.replayInDollars()
	s.expect(countsQuery, "2020-02-03 a 0 0 1 1 1", "2020-02-03 b 0 0 1 5 50")
}

func TestOrdersInDifferentCurrenciesDisagree(t *testing.T) {
	const row = "1,2020-02-03,a,1,5"
	s, euros, dollars := newShop(t), salesIn("EUR", row), salesIn("USD", row)
	s.refuses(request(t, importer.Events, euros, dollars), "for 5 USD on 2020-02-03, but")
	s.run(request(t, importer.Events, euros, salesIn("USD", "2,2020-02-03,a,1,5")))
	check := func() {
		s.refuses(request(t, importer.Events, dollars), "for 5 EUR")
		s.refuses(request(t, importer.Events, salesIn("USD", "1,2020-02-03,b,1,5")), "for 5 EUR")
		s.refuses(request(t, importer.Events, sales("2,2020-02-03,a,1,5")), "for 5 USD")
		// A file that names no currency is in the shop's.
		repeats := request(t, importer.Events, sales(row), salesIn("EUR", row+".0"), salesIn("USD", "2,2020-02-03,a,1,5.0"))
		repeats.DryRun = true
		s.run(repeats)
	}
	check()
	s.replayInDollars()
	check()
}

func TestSkipFreeKeepsUnitsWhosePriceIsInAnotherRow(t *testing.T) {
	for _, currency := range []string{"EUR", "USD"} {
		t.Run(currency, func(t *testing.T) {
			s := newShop(t)
			s.run(request(t, importer.Events, salesIn("EUR", "0,2020-02-03,z,1,1")))
			skippingFree := func(rows ...string) importer.Request {
				q := request(t, importer.Events, salesIn(currency, rows...))
				q.SkipFree = true
				return q
			}
			report := s.run(skippingFree("1,2020-02-03,a,2,", "1,2020-02-03,a,,10", "1,2020-02-03,b,1,0",
				"2,2020-02-03,c,1,0", "2,2020-02-03,c,1,5", "2,2020-02-03,c,,1", "3,2020-02-03,a,7,0"))
			if report.Skipped.Total() != 3 || report.Events.Total()+report.Rejected.Total() != 4 {
				t.Errorf("got %+v", report.Tally)
			}
			s.replayInDollars()
			s.expect(countsQuery, "2020-02-03 a 0 0 1 2 10", "2020-02-03 c 0 0 1 1 6", "2020-02-03 z 0 0 1 1 1")
			s.expect(`select reason from dead_letters`)
			s.refuses(skippingFree("1,2020-02-03,a,,10", "1,2020-02-03,a,3,0"), `has 3 x "a" for 10`)
		})
	}
}

func TestAReplayBooksNoProductWhoseQuantitiesAreAllEmpty(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Events, salesIn("EUR", "0,2020-02-03,z,1,1")))
	report := s.run(request(t, importer.Events,
		salesIn("USD", "1,2020-02-03,a,,10", "1,2020-02-03,b,,3", "1,2020-02-03,b,2,4"),
		salesIn("EUR", "2,2099-02-03,a,,10", "2,2099-02-03,b,,3", "2,2099-02-03,b,2,4")))
	if report.Rejected.Total() != 6 || report.Rejected["quantity is empty in every row that the order has of this product"] != 2 {
		t.Errorf("rejected: %v", report.Rejected)
	}
	s.replayInDollars()
	s.expect(countsQuery, "2020-02-03 b 0 0 1 2 7", "2020-02-03 z 0 0 1 1 1")
	s.expect(`select (reason like '%quantity is empty%')::text from dead_letters`, "true", "true", "false", "false")
}

func TestARowThatTheLedgerRefusedIsReplayedAsARow(t *testing.T) {
	s := newShop(t)
	s.run(request(t, importer.Events, salesIn("EUR", "0,2020-02-03,z,1,1")))
	s.replayInDollars()
	// Rows in two currencies cannot add up, so the ledger refuses those in dollars.
	s.run(request(t, importer.Events, salesIn("EUR", "1,2020-02-03,a,2,10")+"USD,ORDER_CREATED,1,2020-02-03,a,,3\nUSD,ORDER_CREATED,1,2020-02-03,a,5,40\n"))
	for range 2 {
		s.replayInDollars()
		s.expect(countsQuery, "2020-02-03 a 0 0 1 2 10", "2020-02-03 z 0 0 1 1 1")
		s.expect(`select concat(p ->> 'quantity', '|', p ->> 'finalAmount') from (select convert_from(payload, 'UTF8')::json as p from dead_letters) l`, "|3", "5|40")
	}
}
